import { randomUUID } from 'node:crypto';
import type { Destinations } from '../destinations/destinations.js';
import type { Ports } from '../engine/ports.js';
import { Reconciler } from '../engine/reconciler.js';
import { runReplays } from '../engine/replay.js';
import { RESUME_EVERY_MS, Resumes } from '../engine/resumes.js';
import { commandSubmission } from '../kafka/command-submission.js';
import type { Consumers } from '../kafka/consumers.js';
import { KafkaOutage } from '../kafka/errors.js';
import { COMMAND } from '../kafka/topic-plan.js';
import { repeat } from '../runtime/repeat.js';
import { isOutage } from '../store/outage.js';
import { sweep } from '../store/sweep.js';
import { REPORT_EVERY_MS } from '../store/workers.js';
import type { Parts } from './parts.js';

const RECONCILE_EVERY_MS = 5000;
/** Beyond this, a callback that is late may only be in a backlog, and has not lost its ticket. */
const CALM_BELOW_SECONDS = 30;
const SWEEP_EVERY_MS = 1000;
/** After a sweep that found nothing, so that an idle service asks little of MongoDB. */
const SWEEP_REST_MS = 10_000;
/** For each worker, so that the sweep's pace grows with the rate at which callbacks can end. */
const SWEPT_AT_ONCE = 2500;

/** Starts what a worker does besides records. Most of it falls to the leader alone. Returns a way to stop. */
export function startChores(parts: Parts, ports: Ports, consumers: Consumers, destinations: Destinations): () => void {
  const { activity, log, mongo, settings, telemetry, workers } = parts;
  const { clock } = ports;
  const name = randomUUID();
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

  const reconciler = new Reconciler(ports, isCalm);
  const resumes = new Resumes(ports);
  const stops = [
    every(REPORT_EVERY_MS, () =>
      workers.report(name, { overdue: consumers.overdue(), destinations: destinations.report() }),
    ),
    every(REPORT_EVERY_MS, async () => destinations.age()),
    every(REPORT_EVERY_MS, () => telemetry.saveActivity(activity)),
    every(RECONCILE_EVERY_MS, () => reconciler.look()),
    every(
      RESUME_EVERY_MS,
      asLeader(() => resumes.look()),
    ),
    every(SWEEP_EVERY_MS, asLeader(sweepRetired)),
    runReplays({
      store: parts.replays,
      submit: (commands) => log.submit(COMMAND, commands.map(commandSubmission)),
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
