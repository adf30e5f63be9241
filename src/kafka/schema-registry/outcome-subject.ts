import { OUTCOME_AVRO } from '../../contract/avro-schemas.js';
import { notARegistry, type RegistryClient, type RegistryError, statusOf } from './registry-client.js';

const FORBIDDEN = [401, 403, 405];
const NOT_FOUND = 404;
const INCOMPATIBLE = 409;
/** Also the answer of a registry in read-only mode. */
const UNPROCESSABLE = 422;

const body = { schema: JSON.stringify(OUTCOME_AVRO) };

/** The outcome topic's subject in the registry. Its errors say what the operator should do. */
export class OutcomeSubject {
  private readonly subject: string;

  constructor(
    private readonly registry: RegistryClient,
    topic: string,
    private readonly mayRegister: boolean,
  ) {
    this.subject = `${topic}-value`;
  }

  /** The id of the outcome's schema. It is looked up first, so a schema that is there needs no right to write. */
  async schemaId(): Promise<number> {
    const known = await this.lookUp();
    if (known !== undefined) return known;
    return idIn(await this.registry.call(`/subjects/${this.subject}/versions`, body).catch(this.fail));
  }

  /**
   * Whether the schema is registered. If it is not, this rejects where registering it would fail. It changes nothing.
   */
  async check(): Promise<boolean> {
    const { subject, registry } = this;
    if ((await this.lookUp()) !== undefined) return true;

    // Failures of the next two checks are ignored: not every registry has them, and a subject with no version is a 404.
    const compatibility = await registry
      .call<{ is_compatible: boolean }>(`/compatibility/subjects/${subject}/versions/latest`, body)
      .catch(() => undefined);
    if (compatibility?.is_compatible === false) throw this.refusal('it does not fit the schema that is there', true);
    const modeAt = (path: string): Promise<unknown> => registry.call<{ mode: string }>(path).then(({ mode }) => mode);
    const mode = await modeAt(`/mode/${subject}`).catch(() => modeAt('/mode').catch(() => undefined));
    if (String(mode).startsWith('READONLY')) throw this.refusal('it is in read-only mode');

    // No registry can store an array as a schema, so this only tests the right to write.
    await registry.call(`/subjects/${subject}/versions`, []).catch((error: unknown) => {
      if ([...FORBIDDEN, INCOMPATIBLE].includes(statusOf(error) ?? 0)) this.fail(error);
    });
    return false;
  }

  private async lookUp(): Promise<number | undefined> {
    const { subject } = this;
    const reply = await this.registry.call(`/subjects/${subject}`, body).catch((error: unknown) => {
      // A user who may register the schema need not also have the right to look it up.
      if (statusOf(error) !== NOT_FOUND && !this.mayRegister) throw error;
    });
    if (reply) return idIn(reply);
    if (this.mayRegister) return undefined;
    await this.registry.ping();
    throw new Error(`CALLBACKD_REGISTER_SCHEMAS is false; register schemas/outcome.avsc as ${subject}`);
  }

  private readonly fail = (error: unknown): never => {
    const status = statusOf(error) ?? 0;
    if (![...FORBIDDEN, INCOMPATIBLE, UNPROCESSABLE].includes(status)) throw error;
    throw this.refusal((error as RegistryError).reason, status === INCOMPATIBLE);
  };

  private refusal(why: string, isIncompatible = false): Error {
    const fix = isIncompatible
      ? "set that subject's compatibility to NONE, or delete its other versions"
      : 'let this user write that subject, or register schemas/outcome.avsc there yourself';
    return new Error(`the registry refuses the outcome schema as ${this.subject} (${why}); ${fix}`);
  }
}

/** Checked because a proxy's HTML page has no id, and outcomes that were written with the id 0 could never be read. */
function idIn({ id }: { id?: unknown }): number {
  if (typeof id !== 'number') throw notARegistry();
  return id;
}
