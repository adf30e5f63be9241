import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect, type TestContext } from 'vitest';
import type { Servers } from '../../../src/dev/servers/server.js';
import type { Instance } from '../../support/instance.js';
import { metric } from '../../support/metrics.js';
import { expectGuarantees, type Fault, type History } from '../../support/guarantees/judge.js';
import { type Receiver, startReceiver } from '../../support/receiver.js';
import { servers, uniqueName } from '../../support/servers.js';
import { type Service, startService } from '../../support/service.js';
import { Topics } from '../../support/topics.js';
import { until } from '../../support/until.js';
import { answer, Load, sourceConfig } from './load.js';

/** `npm run test:faults` has more load, more rounds of each fault, and the faults that need a cluster. */
export const FULL = process.env.FAULTS === 'full';
/** This must be a multiple of ten, since the load sends ten times a second. */
const PER_SECOND = Number(process.env.FAULTS_PER_SECOND ?? (FULL ? 100 : 20));
/**
 * The short run shares the machine with other tests, so it limits its backlog: draining a large one would be a test of
 * speed.
 */
const MAX_UNSENT = 3 * PER_SECOND;
const RESUMES_WITHIN_MS = 30_000;

/** A service under load, the faults that are injected into it, and the check of its guarantees. */
export class FaultRun {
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
  async startLoad({ lanes = true } = {}) {
    const unsent = () => this.load.produced.length - new Set(this.receiver.requests.map(orderOf)).size;
    this.load.start(PER_SECOND, { lanes, hasRoom: () => FULL || unsent() < MAX_UNSENT });
    await this.untilFlowing();
  }

  /** Waits until two seconds' worth of new requests have reached the receiver. */
  async untilFlowing() {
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

  /** Records a fault that lasts for as long as `cause` runs. */
  async fault(kind: Fault['kind'], cause: () => Promise<unknown>) {
    const from = Date.now();
    await cause();
    this.faults.push({ kind, from, to: Date.now() });
  }

  /** Stops the load, waits for every outcome and checks the guarantees. Prints the figures for docs/testing.md. */
  async judge(more: Partial<History> = {}) {
    await this.load.stop();
    const { produced } = this.load;
    const { outcomes } = this.service;
    const ended = () => new Set(outcomes.map(({ id }) => id)).size >= produced.length;
    // If some callbacks never end, the check below says which.
    await until(ended, { timeoutMs: 150_000, everyMs: 250 }).catch(() => {});

    const running = this.instances.filter((instance) => instance.running);
    const counts = await Promise.all(running.map((instance) => metric(instance, 'callbackd_reconciled_total')));
    const reconciled = counts.reduce((sum: number, count) => sum + count!, 0);
    const history = { produced, received: this.receiver.requests, outcomes, faults: this.faults, reconciled, ...more };
    const figures = { ...expectGuarantees(history), reconciled, resumedMs: this.resumedMs() };

    for (const { api } of running) expect((await api.get('/healthz')).status).toBe(200);
    const logs = this.instances.flatMap((instance) => instance.logs);
    expect(logs.filter(({ level }) => level === 'error')).toEqual([]);
    expect(figures.resumedMs).toBeLessThan(RESUMES_WITHIN_MS);
    if (FULL) console.log(`${this.name}: ${JSON.stringify(figures)}`);
    return figures;
  }

  /**
   * The longest that a request made just after a fault waited for its first attempt, counted from the end of the fault.
   * If another fault happened meanwhile, the wait counts from the end of that one.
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

/** Starts a service and a receiver, which are stopped when the test ends. */
export async function startFaultRun(
  { task, onTestFinished }: TestContext,
  options?: Parameters<typeof startService>[0],
) {
  const receiver = await startReceiver({ otherwise: answer });
  onTestFinished(() => receiver.close());
  // The judge works out due times from the timestamps that the load gave its records.
  const run = new FaultRun(await startService({ producerTimestamps: true, ...options }), receiver, task.name);
  onTestFinished(async ({ task }) => {
    if (task.result?.state === 'fail') console.log(run.faults, unusualLogs(run));
    await run.load.stop();
    await run.service.close();
  });
  return run;
}

/** The same, with a part of the load coming through a source. */
export async function startFaultRunWithSource(test: TestContext, options?: Parameters<typeof startService>[0]) {
  const prefix = uniqueName();
  const topics = new Topics(options?.brokers ?? servers.brokers, prefix);
  await topics.create({ payments: {} }).finally(() => topics.close({ keep: true }));
  const run = await startFaultRun(test, { ...options, prefix, config: sourceConfig(`${prefix}.payments`) });
  run.load.sourceTopic = `${prefix}.payments`;
  return run;
}

function unusualLogs({ instances }: FaultRun) {
  const isRoutine = ({ msg, result }) =>
    msg === 'attempt' ? /acknowledged|bad_status/.test(result) : msg.startsWith('callback not');
  const logs = instances.flatMap(({ logs }) => logs.filter((line) => !isRoutine(line as never)).slice(0, 60));
  return logs.map((line) => JSON.stringify(line)).join('\n');
}

/** Starts servers of the test's own, which it may break. */
export async function startOwnServers<S extends Servers>(
  { onTestFinished }: TestContext,
  start: (folder: string) => Promise<S>,
) {
  const folder = await mkdtemp(join(tmpdir(), 'callbackd-faults-'));
  onTestFinished(() => rm(folder, { recursive: true, force: true }));
  const servers = await start(folder);
  onTestFinished(() => servers.kill());
  return servers;
}

/** Starts the service while a store is down, and waits until it says so in its log and on /readyz. */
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
