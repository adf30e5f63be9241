import { Module } from '@nestjs/common';
import { DeliveryModule } from '../delivery/delivery.module.js';
import { SourcesModule } from '../sources/sources.module.js';
import { EngineJobs } from './engine.jobs.js';
import { ErasureJobs } from './erasure.jobs.js';
import { ReplayJobs } from './replay.jobs.js';
import { Scheduler } from './scheduler.js';
import { StatusJobs } from './status.jobs.js';
import { StorageJobs } from './storage.jobs.js';

/** A worker's background jobs. Each provider adds its own to the `Scheduler`. */
@Module({
  imports: [DeliveryModule, SourcesModule],
  providers: [Scheduler, EngineJobs, ErasureJobs, ReplayJobs, StatusJobs, StorageJobs],
})
export class JobsModule {}
