import { setTimeout as sleep } from 'node:timers/promises';
import { Kafka, logLevel, Partitioners, type Producer } from 'kafkajs';
import type { Produced } from '../../support/guarantees/judge.js';
import type { Received, Reply } from '../../support/receiver.js';

const TICK_MS = 100;

/** The kinds of request in every twenty, each with how many times it fails before it is acknowledged. */
const KINDS = [
  ...Array.from({ length: 8 }, () => ({ fails: 0, ladder: ['1s'] })),
  ...Array.from({ length: 5 }, () => ({ fails: 1, ladder: ['1s'] })),
  ...Array.from({ length: 2 }, () => ({ fails: 2, ladder: ['500ms', '3s'] })),
  ...Array.from({ length: 2 }, () => ({ fails: 1, ladder: ['10s'] })),
  { fails: 9, ladder: ['1s', '2s'] },
  // This reply is slow enough for the attempt to get a stand-in.
  { fails: 0, ladder: ['1s'], replyMs: 2300 },
  { fails: 1, ladder: ['200ms'], inLane: true },
] as { fails: number; ladder: string[]; replyMs?: number; inLane?: boolean }[];

/** The receiver's side of the load. It decides by the attempt's number, so that a repeat gets the same answer. */
export function answer({ url, headers }: Received): Reply {
  const query = new URLSearchParams(url.split('?')[1]);
  const fails = Number(headers['callbackd-attempt']) <= Number(query.get('fails'));
  return { status: fails ? 500 : 200, delayMs: Number(query.get('replyMs')) };
}

/** A source has no `ladder` or `timeout`, so the requests that come through it name a policy that has them. */
export const sourceConfig = (topic: string) => `
policies:
  1s: { extends: default, ladder: [1s], timeout: 8s }
  200ms: { extends: default, ladder: [200ms], timeout: 8s }
sources:
  payments:
    topic: ${topic}
    format: plain
    id: { field: /id }
    tenant: { field: /tenant }
    url: { field: /url }
    orderingKey: { field: /orderingKey }
    policy: { field: /ladder/0 }
    body: { field: /body }
`;

/** Every lane, and about a third of the other requests. */
const suitsSource = ({ ladder, orderingKey, body }: Record<string, any>) =>
  orderingKey !== undefined || (String(ladder) === '1s' && body.order % 2 === 0);

/** Plays a domain service that produces steadily, and retries each record until Kafka has it. */
export class Load {
  readonly produced: Produced[] = [];
  /** If this is set, a part of the load goes there, as events for `sourceConfig`. */
  sourceTopic?: string;
  private producer?: Producer;
  private running?: Promise<void>;
  private isStopping = false;

  constructor(
    private readonly brokers: string[],
    private readonly topic: string,
    private readonly origin: string,
  ) {}

  start(perSecond: number, { lanes, hasRoom }: { lanes: boolean; hasRoom: () => boolean }) {
    this.running = (async () => {
      for (let number = 0; !this.isStopping;) {
        const tick = sleep(TICK_MS);
        const length = (perSecond * TICK_MS) / 1000;
        if (hasRoom()) await this.send(Array.from({ length }, () => this.request(number++, lanes)));
        await tick;
      }
    })();
  }

  async stop() {
    this.isStopping = true;
    await this.running;
    await this.producer?.disconnect();
  }

  /** Resolves once Kafka has the records, or once the load is stopped while Kafka is down. */
  async send(records: Record<string, any>[]) {
    const at = Date.now();
    const topicOf = (record) => (this.sourceTopic && suitsSource(record) ? this.sourceTopic : this.topic);
    const topicMessages = Array.from(new Set(records.map(topicOf)), (topic) => ({
      topic,
      messages: records
        .filter((record) => topicOf(record) === topic)
        .map((record) => ({
          key: record.orderingKey ?? record.id,
          value: JSON.stringify(record),
          timestamp: String(at),
        })),
    }));
    for (const record of records) this.produced.push({ at, record });
    do {
      try {
        this.producer ??= await this.connect();
        await this.producer.sendBatch({ topicMessages, timeout: 5000 });
        return;
      } catch {
        void this.producer?.disconnect();
        this.producer = undefined;
        await sleep(250);
      }
    } while (!this.isStopping);
    this.produced.length -= records.length;
  }

  private request(number: number, lanes: boolean) {
    const { fails, ladder, replyMs = 50, inLane } = KINDS[number % KINDS.length];
    return {
      id: `pay-${number}`,
      tenant: replyMs > 1000 ? 'slow-shop' : `shop-${number % 3}`,
      url: `${this.origin}/notify?fails=${fails}&replyMs=${replyMs}`,
      body: { order: number },
      ladder,
      timeout: '8s',
      ...(inLane && lanes && { orderingKey: `lane-${number % 7}` }),
    };
  }

  private async connect() {
    const brokers = this.brokers.toSorted(() => Math.random() - 0.5);
    // With retries of its own, kafkajs can report success for a record that it dropped.
    const kafka = new Kafka({ brokers, logLevel: logLevel.NOTHING, connectionTimeout: 5000, retry: { retries: 0 } });
    const producer = kafka.producer({
      createPartitioner: Partitioners.DefaultPartitioner,
      retry: { retries: 0 },
      metadataMaxAge: 5000,
    });
    await producer.connect();
    return producer;
  }
}
