import { Module } from '@nestjs/common';
import { DeliveryModule } from '../modules/delivery/delivery.module.js';
import { JobsModule } from '../modules/jobs/jobs.module.js';
import { SourcesModule } from '../modules/sources/sources.module.js';

/** What a worker runs. */
@Module({ imports: [DeliveryModule, SourcesModule, JobsModule] })
export class WorkerModule {}
