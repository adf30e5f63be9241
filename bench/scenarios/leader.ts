import { setTimeout as sleep } from 'node:timers/promises';
import { pino } from 'pino';
import { loadSettings } from '../../src/config/settings.js';
import { Reconciler } from '../../src/delivery/jobs/reconciler.js';
import { runReplays } from '../../src/delivery/jobs/replay-runner.js';
import type { Ports } from '../../src/delivery/ports.js';
import { DAY, HOUR, MINUTE } from '../../src/domain/text/duration.js';
import { Cluster } from '../../src/kafka/cluster.js';
import { commandSubmission } from '../../src/kafka/command-submission.js';
import { KafkaPublisher } from '../../src/kafka/publisher.js';
import { COMMAND } from '../../src/kafka/topic-plan.js';
import { requestsOf } from '../../src/mongo/callbacks/documents.js';
import { MongoOpenCallbacks } from '../../src/mongo/callbacks/open-callbacks.js';
import { sweepFor } from '../../src/mongo/callbacks/sweep.js';
import { MongoLanes } from '../../src/mongo/collections/lanes.js';
import { ReplayStore } from '../../src/mongo/replays/store.js';
import { systemClock } from '../../src/runtime/clock.js';
import { Vault } from '../../src/tenants/vault.js';
import { type Figure, never } from '../result.js';
import { copier, endedAt } from '../rig/copies.js';
import type { Deployment } from '../rig/deployment.js';
import { waitFor } from '../rig/wait.js';
import type { Scenario } from '../scenario.js';

const WORKERS = 10;
/** What the sizing in docs/performance.md plans for each worker. */
const PLANNED_PER_WORKER = 1700;
const RETENTION_MS = 30 * DAY;

/** The job's rate, and what it costs the leader's one thread. */
async function timed(service: Deployment, name: string, count: number, job: () => Promise<void>): Promise<Figure[]> {
  await service.flushToDisk();
  const { seconds, cpuMs } = await service.meter(job);
  return [
    { name, value: count / seconds, unit: '/s', target: { atLeast: WORKERS * PLANNED_PER_WORKER } },
    { name: `${name}: the leader's CPU for each`, value: (1000 * cpuMs.driver) / count, unit: 'µs' },
    { name: `${name}: MongoDB's CPU for each`, value: (1000 * cpuMs.mongodb) / count, unit: 'µs' },
  ];
}

async function sweepAll(service: Deployment, count: number): Promise<Figure[]> {
  const { mongo } = service;
  const retired = { retainedFrom: { $lt: new Date(Date.now() - RETENTION_MS) } };
  const before = await requestsOf(mongo).countDocuments();
  const figures = await timed(service, 'sweep', count, async () => {
    for (let nextAt = 0; await service.has(retired); nextAt = await sweepFor(WORKERS, mongo, RETENTION_MS)) {
      await sleep(Math.max(0, nextAt - Date.now()));
    }
  });
  return [...figures, never('requests left behind', (await requestsOf(mongo).countDocuments()) - (before - count))];
}

async function reconcileAll(service: Deployment, publisher: KafkaPublisher, count: number): Promise<Figure[]> {
  const { mongo, producer } = service;
  // The reconciler lets the tiers settle before its first pass, so the clock is moved past that.
  let aheadMs = 0;
  const ports = {
    clock: { ...systemClock, now: () => Date.now() + aheadMs },
    publisher: { ticket: (draft) => publisher.ticket({ ...draft, dueAt: draft.dueAt - aheadMs }) },
    openCallbacks: new MongoOpenCallbacks(mongo),
    lanes: new MongoLanes(mongo),
    observer: { reconciled() {} },
  } satisfies { [Port in keyof Ports]?: Partial<Ports[Port]> };
  const reconciler = new Reconciler(
    ports as unknown as Ports,
    async () => true,
    () => WORKERS,
  );
  await reconciler.run();
  aheadMs = HOUR;
  const figures = await timed(service, 'reconciler', count, () => reconciler.run());
  return [...figures, never('without a ticket', count - (await producer.tickets()))];
}

/**
 * One replay may ask for at most 10,000 a second, so two run side by side, as if both had fallen to one worker.
 * `middle` divides the failed callbacks.
 */
async function replayAll(
  service: Deployment,
  publisher: KafkaPublisher,
  count: number,
  middle: number,
): Promise<Figure[]> {
  await service.start({}, 'api');
  const time = new Date(middle).toISOString();
  for (const filter of [{ to: time }, { from: time }])
    await service.call('POST', 'replays', { filter, ratePerSecond: 10_000 });
  await service.stop();

  const vault = new Vault(loadSettings(service.env).encryptionKey);
  const store = new ReplayStore(service.mongo, vault);
  const figures = await timed(service, 'replays', count, async () => {
    const stop = runReplays({
      store,
      directory: { isTenantRemoved: () => false },
      submit: (commands) =>
        publisher.submit(
          COMMAND,
          commands.map((command) => commandSubmission(command, vault)),
        ),
      mayRun: () => true,
      clock: systemClock,
      onError: console.error,
    });
    await waitFor(async () => (await store.running()).length === 0, 10 * MINUTE, 250);
    stop();
  });
  return [...figures, never('without a command', count - (await service.producer.written(COMMAND)))];
}

/** The jobs run in this process with no worker beside them, since ten workers would take all of a small machine. */
export const leader: Scenario = {
  name: 'leader',
  load: "the leader's jobs at their pace for ten workers, each over 300,000 callbacks",
  async run({ service, size }) {
    const count = size(300_000, 20_000);
    const storeCopies = await copier(service);
    const cluster = new Cluster(loadSettings(service.env), pino({ enabled: false }));
    await cluster.start();
    try {
      const publisher = new KafkaPublisher(cluster);
      const longAgo = Date.now() - 2 * RETENTION_MS;
      await storeCopies(
        count,
        endedAt((index) => longAgo + index),
      );
      const swept = await sweepAll(service, count);

      const failedAt = Date.now() - DAY;
      await storeCopies(count, (index, { state }) => {
        const [finishedAt, status] = [failedAt + index, 'failed' as const];
        return { requestedAt: finishedAt, status, state: { ...state, status, finishedAt } };
      });
      const replayed = await replayAll(service, publisher, count, failedAt + count / 2);

      await storeCopies(count, (index, { state }) => {
        const [dueAt, status] = [longAgo + index, 'retrying' as const];
        const open = { ...state, status, dueAt, finishedAt: undefined };
        return { requestedAt: dueAt, status, dueAt, retainedFrom: undefined, state: open };
      });
      return { figures: [...swept, ...replayed, ...(await reconcileAll(service, publisher, count))] };
    } finally {
      await cluster.close();
    }
  },
};
