import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { Logger } from 'pino';
import type { Settings } from '../../config/settings.js';
import { fullName } from '../../kafka/topic-plan.js';
import { ActivityStore } from '../../mongo/collections/activity.js';
import { REPORT_EVERY_MS, WorkerStore } from '../../mongo/collections/workers.js';
import { Health } from '../../telemetry/health.js';
import { Telemetry } from '../../telemetry/telemetry.js';
import { DeliveryService } from '../delivery/delivery.service.js';
import { INSTANCE_ID, SETTINGS } from '../infrastructure/config.module.js';
import { Lifecycle } from '../infrastructure/lifecycle.module.js';
import { LOGGER } from '../infrastructure/telemetry.module.js';
import { SourcesService } from '../sources/sources.service.js';
import { Scheduler } from './scheduler.js';

/** Longer than it takes for a dead worker's partitions to get a new owner. */
const WATERMARK_STUCK_MS = 15_000;

/** Reports how this worker is doing: to MongoDB for the console and the other workers, and to `/readyz`. */
@Injectable()
export class StatusJobs implements OnModuleInit {
  private startedAt = 0;
  /** A partition whose unread commands are holding up all retries. */
  private stuckPartition?: string;

  constructor(
    @Inject(Scheduler) private readonly scheduler: Scheduler,
    @Inject(Lifecycle) private readonly lifecycle: Lifecycle,
    @Inject(DeliveryService) private readonly delivery: DeliveryService,
    @Inject(SourcesService) private readonly sources: SourcesService,
    @Inject(WorkerStore) private readonly workers: WorkerStore,
    @Inject(ActivityStore) private readonly activity: ActivityStore,
    @Inject(Telemetry) private readonly telemetry: Telemetry,
    @Inject(Health) private readonly health: Health,
    @Inject(INSTANCE_ID) private readonly instanceId: string,
    @Inject(SETTINGS) private readonly settings: Settings,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    this.lifecycle.onStart('jobs', () => (this.startedAt = Date.now()));
    this.scheduler.every(REPORT_EVERY_MS, () => this.saveReport());
    this.scheduler.every(REPORT_EVERY_MS, () => this.telemetry.saveActivity(this.activity));
    this.scheduler.every(WATERMARK_STUCK_MS / 3, () => this.checkWatermarks());
    this.health.unimpairedWhen(
      'retries',
      () => this.stuckPartition && `waiting for the commands in ${this.stuckPartition} to be read`,
    );
  }

  private saveReport(): Promise<void> {
    const { consumers, engine } = this.delivery;
    return this.workers.report(this.instanceId, {
      overdue: consumers.overdue(),
      sources: this.sources.statuses(),
      destinations: engine.destinations.report(),
    });
  }

  private async checkWatermarks(): Promise<void> {
    const stuckBefore = Date.now() - WATERMARK_STUCK_MS;
    const partition = this.delivery.engine.watermarks.partitionBehind(stuckBefore);
    // Just after the start, every partition is behind until the consumers have read it.
    this.stuckPartition = partition && this.startedAt < stuckBefore ? fullName(this.settings, partition) : undefined;
    if (this.stuckPartition) this.logger.warn({ partition: this.stuckPartition }, 'waiting for commands to be read');
  }
}
