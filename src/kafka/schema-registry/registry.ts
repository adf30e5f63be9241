import { LRUCache } from 'lru-cache';
import { avroOutcome, OUTCOME_AVRO } from '../../contract/avro-schemas.js';
import { MINUTE } from '../../domain/text/duration.js';
import type { Outcome } from '../../domain/callback/outcome.js';
import type { Clock } from '../../domain/ports.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import { StallTracker } from '../stall-tracker.js';
import { fetchSchema, type Schema } from './fetch-schema.js';
import { PREFIX_BYTES, type SchemaId } from './framing.js';
import { OutcomeSubject } from './outcome-subject.js';
import { RegistryClient, type RegistrySettings, TIMEOUT_MS } from './registry-client.js';

/** How long an unusable id is cached before the registry is asked again. This only limits the load on the registry. */
const UNUSABLE_FOR_MS = 5000;

/**
 * A producer registers its schema before it writes, but another node of the registry may hear of it this much later.
 */
const LAG_WAIT_MS = 20_000;
const POLL_INTERVAL_MS = { first: 25, longest: 1000 };
const MIN_POLLS = 3;
/**
 * Malformed records can each name a different id, and each wait holds up a partition. So the waits that find no schema
 * share a time budget, which refills by `refillRate` milliseconds in each millisecond.
 */
const BUDGET = { ms: 3 * LAG_WAIT_MS, refillRate: 0.1 };
/**
 * After a wait that found no schema, the id is not waited for again for this long. By then a real schema may have it.
 */
const GIVEN_UP_FOR_MS = 10 * MINUTE;

export const NO_REGISTRY: Schema = { unusable: 'CALLBACKD_SCHEMA_REGISTRY_URL is not set; set it, or write JSON' };

/** Looks up and caches writers' schemas. A call rejects while the registry is unavailable, and the caller may retry. */
export class Registry {
  private readonly schemas = new LRUCache<SchemaId, Schema>({ max: 1000 });
  private readonly resolving = new Map<SchemaId, Promise<Schema>>();
  private readonly givenUpAt = new LRUCache<SchemaId, number>({ max: 1000 });
  private spent = { ms: 0, at: 0 };
  /** Entries expire, because a consumer that loses its partition just stops asking for the id. */
  private readonly stalls = new StallTracker<SchemaId>(3 * TIMEOUT_MS);
  private readonly client: RegistryClient;
  private isClosed = false;

  constructor(
    settings: RegistrySettings,
    private readonly clock: Clock = systemClock,
  ) {
    this.client = new RegistryClient(settings);
  }

  cached(id: SchemaId): Schema | undefined {
    return this.schemas.get(id);
  }

  /** An id that the registry does not have is waited for, up to 20 s, before it is called unusable. */
  async schema(id: SchemaId): Promise<Schema> {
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
    const prefix = Buffer.alloc(PREFIX_BYTES);
    prefix.writeInt32BE(await new OutcomeSubject(this.client, topic, register).schemaId(), 1);
    const encode = (await import('./avro-values.js')).encoder(OUTCOME_AVRO);
    return (outcome) => Buffer.concat([prefix, encode(avroOutcome(outcome))]);
  }

  /** Ends the waits for unknown ids, which then reject. */
  close(): void {
    this.isClosed = true;
  }

  private async resolve(id: SchemaId): Promise<Schema> {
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

  /**
   * Polls for an id that the registry does not know. An outage rejects, and the next call waits the full time again,
   * since a registry that has restarted may lag too.
   */
  private async awaitSchema(id: SchemaId): Promise<Schema> {
    const { clock } = this;
    const startedAt = clock.now();
    const isGivenUp = startedAt - (this.givenUpAt.get(id) ?? -Infinity) < GIVEN_UP_FOR_MS;
    const waitMs = Math.min(LAG_WAIT_MS, BUDGET.ms - this.spentMs());
    for (let polls = 1; ; polls++) {
      const answer = await fetchSchema(this.client, id);
      if (!('unknown' in answer)) return answer;
      if (isGivenUp) return { unusable: answer.unknown };
      if (polls >= MIN_POLLS && clock.now() - startedAt >= waitMs) {
        this.spent = { ms: Math.min(BUDGET.ms, this.spentMs() + clock.now() - startedAt), at: clock.now() };
        this.givenUpAt.set(id, clock.now());
        return { unusable: answer.unknown };
      }
      this.stall(id, `${answer.unknown}. They are rejected if that lasts for ${LAG_WAIT_MS / 1000} s`);
      await sleep(clock, Math.min(POLL_INTERVAL_MS.first * 2 ** (polls - 1), POLL_INTERVAL_MS.longest));
      if (this.isClosed) throw new Error('the connection to the schema registry is closed');
    }
  }

  private spentMs(): number {
    return Math.max(0, this.spent.ms - (this.clock.now() - this.spent.at) * BUDGET.refillRate);
  }

  private stall(id: SchemaId, reason: string): void {
    this.stalls.failed(id, `records are waiting for the schema registry: ${reason}`, this.clock.now());
  }
}
