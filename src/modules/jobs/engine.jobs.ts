import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import { startEngineJobs } from '../../delivery/jobs/schedule.js';
import { WorkerStore } from '../../mongo/collections/workers.js';
import { DeliveryService } from '../delivery/delivery.service.js';
import { Scheduler } from './scheduler.js';

/** While a tier is further overdue than this, a late callback's ticket may just be unread, and not lost. */
const RECONCILE_BELOW_OVERDUE_SECONDS = 30;

/** The engine's own jobs, which src/delivery/jobs/schedule.ts lists. */
@Injectable()
export class EngineJobs implements OnModuleInit {
  private workerCount = 1;

  constructor(
    @Inject(Scheduler) private readonly scheduler: Scheduler,
    @Inject(DeliveryService) private readonly delivery: DeliveryService,
    @Inject(WorkerStore) private readonly workers: WorkerStore,
  ) {}

  onModuleInit(): void {
    const { engine, ports } = this.delivery;
    const { isLeader, onError } = this.scheduler;
    const mayReconcile = (): Promise<boolean> => this.mayReconcile();
    const schedule = { clock: ports.clock, isLeader, mayReconcile, workerCount: () => this.workerCount, onError };
    this.scheduler.add(() => startEngineJobs(engine, ports, schedule));
  }

  private async mayReconcile(): Promise<boolean> {
    const { consumers } = this.delivery;
    if (!this.scheduler.isLeader() || consumers.notReady() !== undefined) return false;
    const reports = await this.workers.reports();
    this.workerCount = Math.max(1, reports.length);
    const overdue = [...consumers.overdue(), ...reports.flatMap((report) => report.overdue)];
    return overdue.every(
      ({ topic, seconds }) => !topic.startsWith('retry.') || seconds < RECONCILE_BELOW_OVERDUE_SECONDS,
    );
  }
}
