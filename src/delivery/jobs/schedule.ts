import type { Clock } from '../../domain/ports.js';
import { repeat } from '../../runtime/repeat.js';
import type { Engine } from '../engine.js';
import type { Ports } from '../ports.js';
import { HealthReview } from './health-review.js';
import { Reconciler } from './reconciler.js';
import { Removals, REMOVALS_EVERY_MS } from './removals.js';
import { EXCHANGE_EVERY_MS } from '../pipeline/watermarks.js';

const SECOND = 1000;

interface Schedule {
  clock: Clock;
  isLeader: () => boolean;
  /** Whether this instance is the leader, and no tier is far overdue. */
  mayReconcile: () => Promise<boolean>;
  /** How many workers run, as of the last call of `mayReconcile`. */
  workerCount?: () => number;
  onError: (error: unknown) => void;
}

/** Starts the engine's periodic background jobs. Returns a function that stops them. */
export function startEngineJobs(engine: Engine, ports: Ports, schedule: Schedule): () => void {
  const { clock, isLeader, mayReconcile, workerCount, onError } = schedule;
  const every = (ms: number, job: () => Promise<void>): (() => void) => repeat(clock, ms, job, onError);
  const reconciler = new Reconciler(ports, mayReconcile, workerCount);
  const removals = new Removals(ports);
  const health = new HealthReview(ports, engine.watermarks, mayReconcile);
  const stops = [
    every(EXCHANGE_EVERY_MS, () => engine.watermarks.exchange()),
    every(SECOND, () => engine.earlierRejections.prepare()),
    every(SECOND, () => engine.destinations.sync()),
    every(SECOND, () => engine.backlogs.leaseDue()),
    every(SECOND, async () => (isLeader() ? engine.backlogs.endExpired() : undefined)),
    every(REMOVALS_EVERY_MS, async () => (isLeader() ? removals.run() : undefined)),
    every(SECOND, async () => (isLeader() ? health.recordUptime() : undefined)),
    every(SECOND, async () => (isLeader() ? health.reviewDue() : undefined)),
    every(SECOND, async () => (isLeader() ? health.publishEvents() : undefined)),
    every(5 * SECOND, () => reconciler.run()),
  ];
  return () => stops.forEach((stop) => stop());
}
