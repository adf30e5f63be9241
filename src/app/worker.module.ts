import { Module } from '@nestjs/common';
import { DeliveryModule } from '../modules/delivery/delivery.module.js';
import { JobsModule } from '../modules/jobs/jobs.module.js';

/** What a worker runs. */
@Module({ imports: [DeliveryModule, JobsModule] })
export class WorkerModule {}
