// The least that Node must do for callbackd's design: insert the request, send it, insert the result and publish an
// outcome, all in batches, and commit after that. It never retries, and has no limits, signing, validation or metrics.
import kafkajs from 'kafkajs';
import { type Collection, MongoClient } from 'mongodb';
import { Agent } from 'undici';
import { insertNew } from '../../src/mongo/driver/insert-new.js';

const { BROKERS = '', MONGO_URL = '', PREFIX = '' } = process.env;
const TOPIC = `${PREFIX}.requested`;
const TIMEOUT_MS = 4000;
const MAX_SENDING = 512;
/** Fetched, but not yet stored and published. This keeps storage from falling behind. */
const MAX_UNFINISHED = 4096;
const LINGER_MS = 10;
const FULL_BATCH = 256;

interface FetchedBatch {
  unfinished: number;
  nextOffset: string;
}

interface Job {
  id: string;
  tenant: string;
  url: string;
  body: string | null;
  batch: FetchedBatch;
  status?: 'delivered' | 'failed';
  attempt?: { at: Date; code: number; ms: number };
}

interface Stored extends Pick<Job, 'tenant' | 'url' | 'body'> {
  _id: string;
  status: string;
  createdAt: Date;
  attempts: object[];
}

const kafka = new kafkajs.Kafka({ brokers: BROKERS.split(','), logLevel: kafkajs.logLevel.WARN });
const consumer = kafka.consumer({ groupId: PREFIX, maxWaitTimeInMs: 500, maxBytesPerPartition: 512 * 1024 });
const producer = kafka.producer({ createPartitioner: kafkajs.Partitioners.DefaultPartitioner });
const db = new MongoClient(MONGO_URL, { w: 'majority' }).db();
const [requests, results] = [db.collection<Stored>('requests'), db.collection<Stored>('callbacks')];
const agent = new Agent({ headersTimeout: TIMEOUT_MS, bodyTimeout: TIMEOUT_MS });

const waitingToSend: Job[] = [];
const batchesByPartition = new Map<number, FetchedBatch[]>();
const blockedFetches: (() => void)[] = [];
let sending = 0;
let unfinished = 0;

/** Collects jobs for `LINGER_MS`, or for as long as the previous flush takes. */
function batched(flush: (jobs: Job[]) => Promise<void>): (job: Job) => void {
  const jobs: Job[] = [];
  let isBusy = false;
  async function run(): Promise<void> {
    await flush(jobs.splice(0));
    isBusy = jobs.length > 0;
    if (isBusy) setTimeout(() => void run(), jobs.length < FULL_BATCH ? LINGER_MS : 0);
  }
  return (job) => {
    jobs.push(job);
    if (!isBusy) setTimeout(() => void run(), LINGER_MS);
    isBusy = true;
  };
}

function insert(collection: Collection<Stored>, jobs: Job[]): Promise<boolean[]> {
  const documents = jobs.map(({ id, tenant, url, body, status = 'pending', attempt }) => {
    return { _id: id, tenant, url, body, status, createdAt: new Date(), attempts: attempt ? [attempt] : [] };
  });
  return insertNew(collection, documents);
}

async function start(jobs: Job[]): Promise<void> {
  const inserted = await insert(requests, jobs);
  const repeated = jobs.filter((_, index) => !inserted[index]).map(({ id }) => id);
  const ended = new Set(repeated.length > 0 ? await results.distinct('_id', { _id: { $in: repeated } }) : []);
  for (const job of jobs) {
    if (ended.has(job.id)) finish([job]);
    else send(job);
  }
}

function send(job: Job): void {
  if (sending === MAX_SENDING) return void waitingToSend.push(job);
  sending++;
  const { origin, pathname, search } = new URL(job.url);
  const at = new Date();
  let code = 0;
  const end = (): void => {
    job.attempt = { at, code, ms: Date.now() - at.getTime() };
    job.status = code >= 200 && code < 300 ? 'delivered' : 'failed';
    job.body = null;
    sending--;
    const next = waitingToSend.shift();
    if (next) send(next);
    storeResult(job);
  };
  agent.dispatch(
    { origin, path: pathname + search, method: 'POST', headers: ['content-type', 'application/json'], body: job.body },
    {
      onRequestStart() {},
      onResponseStart: (_, status) => void (code = status),
      onResponseData() {},
      onResponseEnd: end,
      onResponseError: end,
    },
  );
}

const storeResult = batched(async (jobs) => {
  await insert(results, jobs);
  jobs.forEach(publish);
});

const publish = batched(async (jobs) => {
  const messages = jobs.map(({ id, tenant, status }) => ({ key: id, value: JSON.stringify({ id, tenant, status }) }));
  await producer.send({ topic: `${PREFIX}.outcome`, acks: -1, messages });
  finish(jobs);
});

function finish(jobs: Job[]): void {
  for (const { batch } of jobs) batch.unfinished--;
  unfinished -= jobs.length;
  if (unfinished < MAX_UNFINISHED) for (const unblock of blockedFetches.splice(0)) unblock();
}

/** An offset is committed once its batch and all earlier ones are finished. */
async function commit(): Promise<void> {
  const offsets = [...batchesByPartition].flatMap(([partition, batches]) => {
    let offset: string | undefined;
    while (batches[0]?.unfinished === 0) offset = batches.shift()!.nextOffset;
    return offset ? { topic: TOPIC, partition, offset } : [];
  });
  if (offsets.length > 0) await consumer.commitOffsets(offsets);
}

await results.createIndexes([
  { key: { tenant: 1, createdAt: -1 } },
  { key: { status: 1, createdAt: -1 } },
  { key: { createdAt: 1 } },
]);
await Promise.all([producer.connect(), consumer.connect()]);
await consumer.subscribe({ topic: TOPIC, fromBeginning: true });
setInterval(() => void commit(), 1000);
await consumer.run({
  autoCommit: false,
  async eachBatch({ batch: { partition, messages } }) {
    if (unfinished >= MAX_UNFINISHED) await new Promise<void>((resolve) => blockedFetches.push(resolve));
    const batch = { unfinished: messages.length, nextOffset: String(BigInt(messages.at(-1)!.offset) + 1n) };
    batchesByPartition.set(partition, [...(batchesByPartition.get(partition) ?? []), batch]);
    unfinished += messages.length;
    const jobs = messages.map(({ value }): Job => {
      const { id, tenant, url, body } = JSON.parse(String(value)) as Omit<Job, 'body'> & { body: unknown };
      return { id, tenant, url, body: JSON.stringify(body), batch };
    });
    // It is not awaited, so that the next fetch overlaps this batch. An error ends the process.
    void start(jobs);
  },
});
