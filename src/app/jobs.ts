import type { Engine } from '../delivery/engine.js';
import { startEngineJobs } from '../delivery/jobs/schedule.js';
import type { Ports } from '../delivery/ports.js';
import { runReplays } from '../delivery/jobs/replay-runner.js';
import { commandSubmission } from '../kafka/command-submission.js';
import type { Consumers } from '../kafka/consumers.js';
import { KafkaOutage } from '../kafka/errors.js';
import { COMMAND, fullName } from '../kafka/topic-plan.js';
import { sleep } from '../runtime/clock.js';
import { repeat } from '../runtime/repeat.js';
import { sealFormat1 } from '../mongo/migrations/format-1-credentials.js';
import { migrateFormat1 } from '../mongo/migrations/format-1.js';
import { resealCallbacks } from '../mongo/callbacks/key-rotation.js';
import { isOutage } from '../mongo/driver/errors.js';
import { sweep } from '../mongo/callbacks/sweep.js';
import { REPORT_EVERY_MS } from '../mongo/collections/workers.js';
import type { Parts } from './parts.js';

/** Longer than it takes for a dead worker's partitions to get a new owner. */
const WATERMARK_STUCK_MS = 15_000;
const MIGRATE_EVERY_MS = 1000;
/** A migration that reads every callback leaves most of MongoDB's time to delivery. */
const BETWEEN_PAGES_MS = 200;
/** Again and again, since during a rotation some instances still encrypt with the older key. */
const RESEAL_EVERY_MS = 5000;
/** Beyond this, a callback that is late may only be in a backlog, and has not lost its ticket. */
const CALM_BELOW_SECONDS = 30;
const SWEEP_EVERY_MS = 1000;
/** After a sweep that found nothing, so that an idle service asks little of MongoDB. */
const SWEEP_REST_MS = 10_000;
/** For each worker, so that the sweep's pace grows with the rate at which callbacks can end. */
const SWEPT_AT_ONCE = 2500;

/** Starts what a worker does besides records. Most of it falls to the leader alone. Returns a way to stop. */
export function startJobs(parts: Parts, ports: Ports, consumers: Consumers, engine: Engine): () => void {
  const { activity, log, mongo, name, settings, telemetry, vault, workers } = parts;
  const { clock } = ports;
  const startedAt = clock.now();
  let stopped = false;

  const onError = (error: unknown): void => {
    // An outage is logged by those who wait for its end.
    if (!stopped && !isOutage(error) && !(error instanceof KafkaOutage)) telemetry.failed(error);
  };
  const every = (ms: number, task: () => Promise<void>): (() => void) => repeat(clock, ms, task, onError);
  const asLeader = (task: () => Promise<void>) => async (): Promise<void> => {
    if (consumers.isLeader()) await task();
  };

  async function isCalm(): Promise<boolean> {
    if (!consumers.isLeader() || consumers.notReady() !== undefined) return false;
    const reports = await workers.reports();
    const overdue = [...consumers.overdue(), ...reports.flatMap((report) => report.overdue)];
    return overdue.every(({ topic, seconds }) => !topic.startsWith('retry.') || seconds < CALM_BELOW_SECONDS);
  }

  let sweepAt = 0;
  async function sweepRetired(): Promise<void> {
    if (clock.now() < sweepAt) return;
    const workerCount = Math.max(1, (await workers.reports()).length);
    const found = await sweep(mongo, settings.retention, SWEPT_AT_ONCE * workerCount);
    if (found === 0) sweepAt = clock.now() + SWEEP_REST_MS;
  }

  let stuck: string | undefined;
  parts.health.unimpairedWhen('retries', () => stuck && `waiting for the commands in ${stuck} to be read`);
  async function reportStuckWatermark(): Promise<void> {
    const partition = engine.watermarks.partitionBehind(clock.now() - WATERMARK_STUCK_MS);
    stuck = partition && clock.now() > startedAt + WATERMARK_STUCK_MS ? fullName(settings, partition) : undefined;
    if (stuck) parts.logger.warn({ partition: stuck }, 'waiting for commands to be read');
  }

  let isMigrated = false;
  async function migrate(): Promise<void> {
    if (isMigrated) return;
    await migrateFormat1(mongo, (callback) => engine.upgrade(callback));
    await parts.replays.reseal();
    while (!stopped && consumers.isLeader() && !(isMigrated = await sealFormat1(mongo, vault)))
      await sleep(clock, BETWEEN_PAGES_MS);
  }

  async function leaveOlderKeys(): Promise<void> {
    if (vault.olderPrefixes.length === 0) return;
    const count = (await resealCallbacks(mongo, vault)) + (await parts.replays.reseal());
    if (count > 0) parts.logger.info({ count }, 'secrets moved to the first key in CALLBACKD_ENCRYPTION_KEY');
  }

  const stops = [
    every(REPORT_EVERY_MS, () =>
      workers.report(name, { overdue: consumers.overdue(), destinations: engine.destinations.report() }),
    ),
    every(REPORT_EVERY_MS, () => telemetry.saveActivity(activity)),
    startEngineJobs(engine, ports, { clock, isLeader: () => consumers.isLeader(), mayReconcile: isCalm, onError }),
    every(WATERMARK_STUCK_MS / 3, reportStuckWatermark),
    every(MIGRATE_EVERY_MS, asLeader(migrate)),
    every(RESEAL_EVERY_MS, asLeader(leaveOlderKeys)),
    every(SWEEP_EVERY_MS, asLeader(sweepRetired)),
    runReplays({
      store: parts.replays,
      directory: parts.directory,
      submit: (commands) =>
        log.submit(
          COMMAND,
          commands.map((command) => commandSubmission(command, vault)),
        ),
      mayRun: () => !stopped && consumers.isLeader(),
      clock,
      onError,
    }),
  ];
  return () => {
    stopped = true;
    for (const stop of stops) stop();
  };
}
