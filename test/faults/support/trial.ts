import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, type TestContext } from 'vitest';
import type { Servers } from '../../../src/dev/servers/server.js';
import type { Instance } from '../../support/instance.js';
import { metric } from '../../support/metrics.js';
import { expectPromises, type Fault, type History } from '../../support/promises.js';
import { type Receiver, startReceiver } from '../../support/receiver.js';
import { type Service, startService } from '../../support/service.js';
import { until } from '../../support/until.js';
import { answer, Load } from './load.js';

/** `npm run test:faults` has more load, more rounds of each fault, and the faults that need a cluster. */
export const FULL = process.env.FAULTS === 'full';
/** In tens. */
const PER_SECOND = Number(process.env.FAULTS_PER_SECOND ?? (FULL ? 100 : 20));
/** The short form shares the machine with other trials, so it must not time how fast a large backlog is worked off. */
const MOST_UNSENT = 3 * PER_SECOND;
const RESUMES_WITHIN_MS = 30_000;

/** A service under load, the faults that are done to it, and the verdict. */
export class Trial {
  readonly load: Load;
  readonly instances: Instance[];
  readonly faults: Fault[] = [];

  constructor(
    readonly service: Service,
    readonly receiver: Receiver,
    private readonly name: string,
  ) {
    const brokers = service.env.CALLBACKD_KAFKA_BROKERS!.split(',');
    this.load = new Load(brokers, `${service.prefix}.requested`, receiver.origin);
    this.instances = [service];
  }

  /** Starts the load, and waits until retries are in flight. */
  async underLoad({ lanes = true } = {}) {
    const unsent = () => this.load.produced.length - new Set(this.receiver.requests.map(orderOf)).size;
    this.load.start(PER_SECOND, { lanes, hasRoom: () => FULL || unsent() < MOST_UNSENT });
    await this.flowing();
  }

  /** Waits until two seconds' worth of new requests have reached the receiver. */
  async flowing() {
    const { produced } = this.load;
    const { requests } = this.receiver;
    const [from, seen] = [produced.length, requests.length];
    const fresh = () =>
      new Set(
        requests
          .slice(seen)
          .map(orderOf)
          .filter((order) => order >= from),
      ).size;
    await until(() => fresh() >= 2 * PER_SECOND, { timeoutMs: 90_000, everyMs: 200, what: 'callbacks to flow' });
  }

  async another() {
    const instance = await this.service.another();
    this.instances.push(instance);
    return instance;
  }

  /** The fault lasts as long as `cause` does. */
  async fault(kind: Fault['kind'], cause: () => Promise<unknown>) {
    const from = Date.now();
    await cause();
    this.faults.push({ kind, from, to: Date.now() });
  }

  /** Ends the load, waits for every outcome and judges the whole. Prints the figures for docs/testing.md. */
  async judge(more: Partial<History> = {}) {
    await this.load.stop();
    const { produced } = this.load;
    const { outcomes } = this.service;
    const ended = () => new Set(outcomes.map(({ id }) => id)).size >= produced.length;
    // If some never end, the verdict says which.
    await until(ended, { timeoutMs: 150_000, everyMs: 250 }).catch(() => {});

    const running = this.instances.filter((instance) => instance.running);
    const counts = await Promise.all(running.map((instance) => metric(instance, 'callbackd_reconciled_total')));
    const reconciled = counts.reduce((sum: number, count) => sum + count!, 0);
    const history = { produced, received: this.receiver.requests, outcomes, faults: this.faults, reconciled, ...more };
    const figures = { ...expectPromises(history), reconciled, resumedMs: this.resumedMs() };

    for (const { api } of running) expect((await api.get('/healthz')).status).toBe(200);
    const logs = this.instances.flatMap((instance) => instance.logs);
    expect(logs.filter(({ level }) => level === 'error')).toEqual([]);
    expect(figures.resumedMs).toBeLessThan(RESUMES_WITHIN_MS);
    if (FULL) console.log(`${this.name}: ${JSON.stringify(figures)}`);
    return figures;
  }

  /**
   * The longest, from the end of a fault, that a request made just after it waited for its first attempt.
   * If another fault struck meanwhile, the wait counts from the end of that one.
   */
  private resumedMs() {
    const firstSeen = new Map(this.receiver.requests.toReversed().map((request) => [orderOf(request), request.at]));
    const steady = this.load.produced.filter(({ record }) => !record.orderingKey && !record.deliverAt);
    const waits = this.faults.flatMap(({ to }) =>
      steady
        .filter(({ at }) => at >= to)
        .slice(0, 20)
        .map(({ record }) => firstSeen.get(record.body.order)!)
        .map((seen) => seen - this.faults.findLast(({ from }) => from <= seen)!.to),
    );
    return Math.max(0, ...waits);
  }
}

const orderOf = ({ text }: { text: string }): number => JSON.parse(text).order;

/** Everything that it starts ends with the test. */
export async function startTrial({ task, onTestFinished }: TestContext, options?: Parameters<typeof startService>[0]) {
  const receiver = await startReceiver({ otherwise: answer });
  onTestFinished(() => receiver.close());
  // The judge works out due times from the timestamps that the load gave its records.
  const trial = new Trial(await startService({ producerTimestamps: true, ...options }), receiver, task.name);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.log(trial.faults, troubles(trial));
    await trial.load.stop();
    await trial.service.close();
  });
  return trial;
}

function troubles({ instances }: Trial) {
  const isRoutine = ({ msg, result }) =>
    msg === 'attempt' ? /acknowledged|bad_status/.test(result) : msg.startsWith('callback not');
  const logs = instances.flatMap(({ logs }) => logs.filter((line) => !isRoutine(line as never)).slice(0, 60));
  return logs.map((line) => JSON.stringify(line)).join('\n');
}

/** Servers for one test to break. */
export async function own<S extends Servers>({ onTestFinished }: TestContext, start: (folder: string) => Promise<S>) {
  const folder = await mkdtemp(join(tmpdir(), 'callbackd-faults-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  const servers = await start(folder);
  onTestFinished(() => servers.kill());
  return servers;
}

/** Starts the service while a store is away, and waits until it says so in its log and on /readyz. */
export async function expectWaitingFor(store: 'Kafka' | 'MongoDB', service: Service) {
  const before = service.logs.length;
  await service.start({ ready: false });
  const line = await until(() => service.logs.slice(before).find(({ msg }) => msg.startsWith(`waiting for ${store}`)));
  expect(line.error).toContain('ECONNREFUSED');
  const { status, text } = await service.api.get('/readyz');
  expect(status).toBe(503);
  expect(text.toLowerCase()).toContain(store.toLowerCase());
  expect((await service.api.get('/healthz')).status).toBe(200);
}
