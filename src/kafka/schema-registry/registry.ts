import { LRUCache } from 'lru-cache';
import { avroOutcome, OUTCOME_AVRO } from '../../contract/avro-schemas.js';
import { MINUTE } from '../../domain/text/duration.js';
import type { Outcome } from '../../domain/callback/outcome.js';
import type { Clock } from '../../domain/ports.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import { StallTracker } from '../stall-tracker.js';
import { OutcomeSubject } from './outcome-subject.js';
import {
  loadRegistryClient,
  registryUnavailable,
  ping,
  type RegistryClient,
  statusOf,
  TIMEOUT_MS,
} from './registry-client.js';

/** How long an id stays unusable before the registry is asked again. It only spares the registry. */
const UNUSABLE_FOR_MS = 5000;
/**
 * What a registry answers for an id that it does not have. With ACLs, Redpanda's answers 403, so as not to show which
 * ids exist.
 */
const UNKNOWN_ID = [403, 404];

/** A producer registers its schema before it writes, but another node of the registry may hear of it this much later. */
const LAG_WAIT_MS = 20_000;
const ASK_EVERY_MS = { first: 25, longest: 1000 };
const LEAST_ASKS = 3;
/**
 * Records of garbage can each name another id, and each wait holds up a partition. So the waits that end in vain share
 * a budget, which comes back at this share of the time that passes.
 */
const BUDGET = { ms: 3 * LAG_WAIT_MS, share: 0.1 };
/** An id that was waited for in vain is not waited for again so soon. Later it may have been given to a real schema. */
const GIVEN_UP_FOR_MS = 10 * MINUTE;

/** A zero, then the schema's id. */
export const PREFIX_BYTES = 5;

export function schemaIdOf(value: Buffer): number | undefined {
  return value[0] === 0 && value.length >= PREFIX_BYTES ? value.readInt32BE(1) : undefined;
}

/** How to read what was written with one schema, or why that can't be done. */
export type Schema = { decode(payload: Buffer): unknown } | { unusable: string };

/** The schema registry. A call rejects while it is away; whoever can wait calls again. */
export class Registry {
  private readonly schemas = new LRUCache<number, Schema>({ max: 1000 });
  private readonly resolving = new Map<number, Promise<Schema>>();
  private readonly givenUpAt = new LRUCache<number, number>({ max: 1000 });
  private spent = { ms: 0, at: 0 };
  /** A consumer stops asking for an id when it loses the partition. */
  private readonly stalls = new StallTracker<number>(3 * TIMEOUT_MS);
  private loading?: Promise<RegistryClient>;
  private isClosed = false;

  constructor(
    private readonly url: string,
    private readonly clock: Clock = systemClock,
  ) {}

  cached(id: number): Schema | undefined {
    return this.schemas.get(id);
  }

  /** An id that the registry does not have is waited for, up to 20 s, before it is called unusable. */
  async schema(id: number): Promise<Schema> {
    const known = this.cached(id) ?? this.resolving.get(id);
    if (known) return known;
    const resolving = this.resolve(id).finally(() => this.resolving.delete(id));
    this.resolving.set(id, resolving);
    return resolving;
  }

  /** Why records have been waiting for their schema for some seconds. */
  problem(): string | undefined {
    return this.stalls.problem(this.clock.now());
  }

  async outcomeEncoder(topic: string, register: boolean): Promise<(outcome: Outcome) => Buffer> {
    const registry = await this.load();
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeInt32BE(await new OutcomeSubject(registry, topic, register).schemaId(), 1);
    const encode = registry.avro.encoder(OUTCOME_AVRO);
    return (outcome) => Buffer.concat([prefix, encode(avroOutcome(outcome))]);
  }

  /** Ends the waits for unknown ids, which then reject. */
  close(): void {
    this.isClosed = true;
  }

  private async resolve(id: number): Promise<Schema> {
    try {
      const schema = await this.awaitSchema(id);
      this.schemas.set(id, schema, { ttl: 'unusable' in schema ? UNUSABLE_FOR_MS : 0 });
      this.stalls.ended(id);
      return schema;
    } catch (error) {
      this.stall(id, (error as Error).message);
      throw error;
    }
  }

  /** An outage ends the wait, and the next call starts it anew, since a registry that has restarted may lag too. */
  private async awaitSchema(id: number): Promise<Schema> {
    const { clock } = this;
    const startedAt = clock.now();
    const isGivenUp = startedAt - (this.givenUpAt.get(id) ?? -Infinity) < GIVEN_UP_FOR_MS;
    const waitMs = Math.min(LAG_WAIT_MS, BUDGET.ms - this.spentMs());
    for (let asks = 1; ; asks++) {
      const answer = await this.fetch(id);
      if (!('unknown' in answer)) return answer;
      if (isGivenUp) return { unusable: answer.unknown };
      if (asks >= LEAST_ASKS && clock.now() - startedAt >= waitMs) {
        this.spent = { ms: Math.min(BUDGET.ms, this.spentMs() + clock.now() - startedAt), at: clock.now() };
        this.givenUpAt.set(id, clock.now());
        return { unusable: answer.unknown };
      }
      this.stall(id, `${answer.unknown}. They are rejected if that lasts for ${LAG_WAIT_MS / 1000} s`);
      await sleep(clock, Math.min(ASK_EVERY_MS.first * 2 ** (asks - 1), ASK_EVERY_MS.longest));
      if (this.isClosed) throw new Error('the connection to the schema registry is closed');
    }
  }

  private spentMs(): number {
    return Math.max(0, this.spent.ms - (this.clock.now() - this.spent.at) * BUDGET.share);
  }

  private stall(id: number, reason: string): void {
    this.stalls.failed(id, `Avro records are waiting for the schema registry: ${reason}`, this.clock.now());
  }

  private async fetch(id: number): Promise<Schema | { unknown: string }> {
    // Registries differ in how they answer for a negative id, and some answers would look like an outage.
    if (id < 0) return { unusable: `no schema has the id ${id}` };
    const registry = await this.load();
    try {
      const decode = registry.avro.decoder(await registry.client.getSchema(id));
      return decode ? { decode } : { unusable: `schema ${id} is not an Avro schema` };
    } catch (error) {
      const status = statusOf(error);
      if (status !== undefined && !UNKNOWN_ID.includes(status)) throw registryUnavailable(error);
      // A proxy that gives this answer to everything must not reject anyone's records.
      await ping(registry);
      if (status === undefined) return { unusable: `schema ${id} can't be used: ${(error as Error).message}` };
      return { unknown: `the registry has no schema ${id}${status === 403 ? ', or this user may not read it' : ''}` };
    }
  }

  private load(): Promise<RegistryClient> {
    return (this.loading ??= loadRegistryClient(this.url));
  }
}
