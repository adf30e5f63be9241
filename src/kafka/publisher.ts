import type { Rejection } from '../domain/callback/input.js';
import type { Outcome } from '../domain/callback/outcome.js';
import type { HealthEvent } from '../domain/destination/health-event.js';
import type { Publisher } from '../domain/ports.js';
import type { RawRecord } from '../domain/callback/record.js';
import { type TicketDraft, ticketFor } from '../domain/scheduling/ticket.js';
import { type Tier, tierFor, TIERS, tierTopic } from '../domain/scheduling/tiers.js';
import { type Priority, priorityFor } from '../domain/callback/priority.js';
import { type Batched, batched, BATCH_INTERVAL_MS } from '../runtime/batcher.js';
import { retryForever } from '../runtime/retry-forever.js';
import { withTimeout } from '../runtime/with-timeout.js';
import type { Cluster } from './cluster.js';
import { explain, isMissingTopic, KafkaOutage, RecordRefused } from './errors.js';
import { type OutgoingRecord, textHeaders } from './record-batch/write.js';
import { rejectedCopies } from './produce/rejected-copies.js';
import { TopicWriter } from './produce/topic-writer.js';
import { COMMAND, fullName, HEALTH, OUTCOME, REJECTED, REQUESTED } from './topic-plan.js';

const SUBMIT_TIMEOUT_MS = 5000;

/**
 * Undefined if the record was written. `wrong_tier` if a ticket was queued for so long that it now belongs in a shorter
 * tier.
 */
type WriteResult = RecordRefused | 'wrong_tier' | undefined;
type Write<Item> = Batched<Item, WriteResult>;

export interface Submission {
  key: string | Buffer;
  value: string | Buffer;
  headers?: Record<string, string>;
}

/**
 * Writes all that callbackd publishes. Each topic is batched separately, so none waits for another. A ticket, an
 * outcome or a rejected copy is never dropped: if its topic refuses it, it is retried, and `Cluster.problem` says why.
 */
export class KafkaPublisher implements Publisher {
  private readonly tiers: Map<Tier, Write<TicketDraft>>;
  private readonly topics: Record<
    typeof REQUESTED | typeof COMMAND | typeof OUTCOME | typeof REJECTED,
    Write<OutgoingRecord>
  >;
  private relayBatcher?: Batched<OutgoingRecord[], (RecordRefused | undefined)[]>;
  private writeHealth?: Write<OutgoingRecord>;
  private outcomeEncoder?: Promise<(outcome: Outcome) => Buffer>;

  constructor(private readonly cluster: Cluster) {
    this.tiers = new Map(TIERS.map((tier) => [tier, this.ticketBatcher(tier)]));
    this.topics = {
      [REQUESTED]: this.batcher(REQUESTED),
      [COMMAND]: this.batcher(COMMAND),
      [OUTCOME]: this.batcher(OUTCOME, BATCH_INTERVAL_MS.relaxed),
      [REJECTED]: this.batcher(REJECTED, BATCH_INTERVAL_MS.relaxed),
    };
  }

  ticket(draft: TicketDraft, priority?: Priority): Promise<void> {
    return this.cluster.retryUntilDone('Kafka to take tickets', async () => {
      let result: WriteResult;
      do {
        const now = Date.now();
        result = await this.tiers.get(tierFor(draft.dueAt - now))!(draft, priority ?? priorityFor(draft.dueAt, now));
      } while (result === 'wrong_tier');
      throwIfRefused(result);
    });
  }

  async outcome(outcome: Outcome, traceparent?: string, priority?: Priority): Promise<void> {
    const isAvro = this.cluster.settings.outcomeFormat === 'avro';
    const record: OutgoingRecord = {
      key: Buffer.from(outcome.status === 'rejected' ? outcome.eventId : outcome.webhookId!),
      value: isAvro ? (await this.avroEncoder())(outcome) : Buffer.from(JSON.stringify(outcome)),
      headers: traceparent === undefined ? [] : textHeaders({ traceparent }),
      mayCompress: true,
    };
    await this.cluster.retryUntilDone(this.describeWait(OUTCOME), async () => {
      throwIfRefused(await this.topics[OUTCOME](record, priority));
    });
  }

  rejected(rejection: Rejection, source: RawRecord): Promise<void> {
    const copies = rejectedCopies(rejection, source);
    return this.cluster.retryUntilDone(this.describeWait(REJECTED), async () => {
      let refusal: WriteResult;
      for (const copy of copies) {
        refusal = await this.topics[REJECTED](copy);
        if (!refusal) return;
      }
      throwIfRefused(refusal);
    });
  }

  async health(event: HealthEvent): Promise<boolean> {
    const write = (this.writeHealth ??= this.healthBatcher());
    return write(toOutgoingRecord({ key: event.tenant, value: JSON.stringify(event) }))
      .then(throwIfRefused)
      .then(
        () => true,
        (error: unknown) => {
          this.cluster.logWait(`${this.describeWait(HEALTH)}; delivery goes on`, error);
          return false;
        },
      );
  }

  /**
   * Writes a source's requests in order. A failed write is repeated from its first request, so none can overtake
   * another. The result has the refusal of each request that the topic does not accept.
   */
  relayed(requests: OutgoingRecord[]): Promise<(RecordRefused | undefined)[]> {
    const write = (this.relayBatcher ??= this.listBatcher(REQUESTED));
    return this.cluster.retryUntilDone(this.describeWait(REQUESTED), () => write(requests));
  }

  /**
   * For a caller that is waiting for an answer, so it rejects within seconds. Some records may have been written even
   * then.
   */
  async submit(topic: typeof REQUESTED | typeof COMMAND, submissions: Submission[]): Promise<void> {
    const records = submissions.map(toOutgoingRecord);
    const deadline = Date.now() + SUBMIT_TIMEOUT_MS;
    let reason: unknown;
    const writeAll = (): Promise<WriteResult[]> => Promise.all(records.map((record) => this.topics[topic](record)));
    const writing = retryForever(writeAll, (error) => {
      reason = error;
      if (Date.now() > deadline) throw error;
    });
    const results = await withTimeout(SUBMIT_TIMEOUT_MS, writing).catch((error) => {
      this.cluster.logWait(this.describeWait(topic), reason ?? error);
      throw new KafkaOutage(`Kafka did not take the records: ${explain(reason ?? error)}`);
    });
    const refusal = results.find(Boolean);
    if (refusal) throw refusal as RecordRefused;
  }

  /** Completes "waiting for …" in the log and on `/readyz`. */
  private describeWait(topic: string): string {
    return `Kafka to take records on ${fullName(this.cluster.settings, topic)}`;
  }

  private avroEncoder(): Promise<(outcome: Outcome) => Buffer> {
    const { registry, settings } = this.cluster;
    return (this.outcomeEncoder ??= this.cluster.retryUntilDone('the schema registry', () =>
      registry!.outcomeEncoder(fullName(settings, OUTCOME), settings.registerSchemas),
    ));
  }

  private writer(topic: string): TopicWriter {
    return new TopicWriter(this.cluster, fullName(this.cluster.settings, topic));
  }

  private batcher(topic: string, intervalMs?: number): Write<OutgoingRecord> {
    const writer = this.writer(topic);
    return batched((records: OutgoingRecord[]) => writer.write(records), intervalMs);
  }

  /** It has a writer of its own, so that a source's backlog does not stand in front of the API's requests. */
  private listBatcher(topic: string): Batched<OutgoingRecord[], (RecordRefused | undefined)[]> {
    const writer = this.writer(topic);
    return batched(async (lists: OutgoingRecord[][]) => {
      const refusals = (await writer.write(lists.flat())).values();
      return lists.map((list) => list.map(() => refusals.next().value));
    });
  }

  /** The cluster's periodic check leaves this topic out, so it is created here if it has been deleted. */
  private healthBatcher(): Write<OutgoingRecord> {
    const writer = this.writer(HEALTH);
    return batched((records: OutgoingRecord[]) =>
      writer.write(records).catch(async (error: unknown) => {
        if (isMissingTopic(error)) await this.cluster.createOptionalTopics();
        throw error;
      }),
    );
  }

  private ticketBatcher(tier: Tier): Write<TicketDraft> {
    const writer = this.writer(tierTopic(tier));
    return batched(async (drafts: TicketDraft[]) => {
      const now = Date.now();
      const tickets = drafts.map((draft) => ticketFor(draft, now));
      const records = tickets
        .filter((each) => each.tier === tier)
        .map(({ ticket }) => toOutgoingRecord({ key: ticket.callback, value: JSON.stringify(ticket) }));
      const refusals = (await writer.write(records)).values();
      return tickets.map((each): WriteResult => (each.tier === tier ? refusals.next().value : 'wrong_tier'));
    }, BATCH_INTERVAL_MS.relaxed);
  }
}

function throwIfRefused(result: WriteResult): void {
  if (result instanceof RecordRefused) throw new Error(`${result.message}; raise the topic's max.message.bytes`);
}

function toOutgoingRecord({ key, value, headers = {} }: Submission): OutgoingRecord {
  return { key: Buffer.from(key), value: Buffer.from(value), headers: textHeaders(headers) };
}
