import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { Logger } from 'pino';
import { resealCallbacks } from '../../mongo/callbacks/key-rotation.js';
import { sweepFor } from '../../mongo/callbacks/sweep.js';
import { ReplayStore } from '../../mongo/replays/store.js';
import { WorkerStore } from '../../mongo/collections/workers.js';
import { sealFormat1 } from '../../mongo/migrations/format-1-credentials.js';
import { migrateFormat1 } from '../../mongo/migrations/format-1.js';
import { Mongo } from '../../mongo/mongo.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import { Vault } from '../../tenants/vault.js';
import { DeliveryService } from '../delivery/delivery.service.js';
import { RETENTION_MS } from '../infrastructure/config.module.js';
import { LOGGER } from '../infrastructure/telemetry.module.js';
import { Scheduler } from './scheduler.js';

const MIGRATE_EVERY_MS = 1000;
/** A migration reads every callback. It pauses between pages, to leave most of MongoDB's time to delivery. */
const MIGRATION_PAUSE_MS = 200;
/** The job keeps running, since during a rotation some instances still encrypt with the older key. */
const ROTATE_KEYS_EVERY_MS = 5000;
/** How often the job checks whether the next sweep is due. */
const SWEEP_CHECK_MS = 100;
const SWEEP_AFTER_ERROR_MS = 5000;

/** The leader's upkeep of MongoDB: migrations, key rotation, and deleting callbacks whose retention has ended. */
@Injectable()
export class StorageJobs implements OnModuleInit {
  private isMigrated = false;
  private nextSweepAt = 0;

  constructor(
    @Inject(Scheduler) private readonly scheduler: Scheduler,
    @Inject(DeliveryService) private readonly delivery: DeliveryService,
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(ReplayStore) private readonly replays: ReplayStore,
    @Inject(WorkerStore) private readonly workers: WorkerStore,
    @Inject(Vault) private readonly vault: Vault,
    @Inject(RETENTION_MS) private readonly retentionMs: number,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {}

  onModuleInit(): void {
    this.scheduler.everyOnLeader(MIGRATE_EVERY_MS, () => this.migrate());
    this.scheduler.everyOnLeader(ROTATE_KEYS_EVERY_MS, () => this.rotateKeys());
    this.scheduler.everyOnLeader(SWEEP_CHECK_MS, () => this.sweep());
  }

  private async migrate(): Promise<void> {
    if (this.isMigrated) return;
    await migrateFormat1(this.mongo, (callback) => this.delivery.engine.upgrade(callback));
    await this.replays.reseal();
    while (this.scheduler.isLeader()) {
      this.isMigrated = await sealFormat1(this.mongo, this.vault);
      if (this.isMigrated) return;
      await sleep(systemClock, MIGRATION_PAUSE_MS);
    }
  }

  /** Encrypts again, with the first key, whatever is still encrypted with an older one. */
  private async rotateKeys(): Promise<void> {
    if (this.vault.olderPrefixes.length === 0) return;
    const count = (await resealCallbacks(this.mongo, this.vault)) + (await this.replays.reseal());
    if (count > 0) this.logger.info({ count }, 'secrets moved to the first key in CALLBACKD_ENCRYPTION_KEY');
  }

  private async sweep(): Promise<void> {
    if (Date.now() < this.nextSweepAt) return;
    this.nextSweepAt = Date.now() + SWEEP_AFTER_ERROR_MS;
    const workerCount = Math.max(1, (await this.workers.reports()).length);
    this.nextSweepAt = await sweepFor(workerCount, this.mongo, this.retentionMs);
  }
}
