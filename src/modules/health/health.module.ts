import { Module } from '@nestjs/common';
import { HealthController, MetricsController } from './health.controller.js';

/** `/healthz` and `/readyz`, which every role serves. */
@Module({ controllers: [HealthController] })
export class HealthModule {}

/** `/metrics`. It needs no key, so the role `portal` leaves it out. */
@Module({ controllers: [MetricsController] })
export class MetricsModule {}
