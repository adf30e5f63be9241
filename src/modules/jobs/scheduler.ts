import { Inject, Injectable } from '@nestjs/common';
import { KafkaOutage } from '../../kafka/errors.js';
import { isOutage } from '../../mongo/driver/errors.js';
import { systemClock } from '../../runtime/clock.js';
import { repeat } from '../../runtime/repeat.js';
import { Telemetry } from '../../telemetry/telemetry.js';
import { DeliveryService } from '../delivery/delivery.service.js';
import { Lifecycle } from '../infrastructure/lifecycle.module.js';

/** Runs background jobs from the end of the start until the shutdown. Add them in `onModuleInit`. */
@Injectable()
export class Scheduler {
  constructor(
    @Inject(DeliveryService) private readonly delivery: DeliveryService,
    @Inject(Lifecycle) private readonly lifecycle: Lifecycle,
    @Inject(Telemetry) private readonly telemetry: Telemetry,
  ) {}

  /** Runs `job` on every worker, again `ms` after each run has ended. */
  every(ms: number, job: () => Promise<void>): void {
    this.add(() => repeat(systemClock, ms, job, this.onError));
  }

  /** The same, on the leader only. During a rebalance there may be two leaders, so `job` must be safe to repeat. */
  everyOnLeader(ms: number, job: () => Promise<void>): void {
    this.every(ms, async () => (this.isLeader() ? job() : undefined));
  }

  /** Adds a job that has timers of its own. `start` returns the function that stops it. */
  add(start: () => () => void): void {
    let stop: (() => void) | undefined;
    this.lifecycle.onStart('jobs', () => (stop = start()));
    this.lifecycle.onStop('jobs', () => stop?.());
  }

  /** The leader is the worker that owns partition 0 of the command topic, and is not stopping. */
  readonly isLeader = (): boolean => !this.lifecycle.isStopping && this.delivery.consumers.isLeader();

  /** Whether the task with this id is this worker's to run. During a rebalance two workers may say so. */
  readonly ownsTask = (id: string): boolean => !this.lifecycle.isStopping && this.delivery.consumers.ownsTask(id);

  /** Logs and counts a job's failure, unless it is an outage, which the Kafka and MongoDB clients report. */
  readonly onError = (error: unknown): void => {
    if (!this.lifecycle.isStopping && !isOutage(error) && !(error instanceof KafkaOutage)) this.telemetry.failed(error);
  };
}
