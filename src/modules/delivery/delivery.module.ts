import { Inject, Module, type OnModuleInit } from '@nestjs/common';
import type { Sender } from '../../domain/ports.js';
import { HttpSender } from '../../http/http-sender.js';
import { KafkaPublisher } from '../../kafka/publisher.js';
import { MongoOpenCallbacks } from '../../mongo/callbacks/open-callbacks.js';
import { ActivityStore } from '../../mongo/collections/activity.js';
import { MongoBacklogs } from '../../mongo/collections/backlogs.js';
import { MongoHealth } from '../../mongo/collections/destination-health.js';
import { MongoLanes } from '../../mongo/collections/lanes.js';
import { MongoRates } from '../../mongo/collections/rates.js';
import { RejectionStore } from '../../mongo/collections/rejections.js';
import { MongoUptime } from '../../mongo/collections/uptime.js';
import { MongoWatermarks } from '../../mongo/collections/watermarks.js';
import { TenantStore } from '../../mongo/tenants/store.js';
import { Telemetry } from '../../telemetry/telemetry.js';
import { startTracing, type Tracing } from '../../telemetry/tracing.js';
import { TenantDirectory } from '../../tenants/directory.js';
import { EndpointDisabler } from '../../tenants/disabler.js';
import { AuditService } from '../audit/audit.service.js';
import { HEALTH_LIMITS, POLICIES, SETTINGS } from '../infrastructure/config.module.js';
import { Lifecycle } from '../infrastructure/lifecycle.module.js';
import { CALLBACK_STORE } from '../infrastructure/mongo.module.js';
import { provideClass, provideObject, provideValue, token } from '../infrastructure/providers.js';
import { LOGGER } from '../infrastructure/telemetry.module.js';
import { DeliveryService, INJECTED_PORTS } from './delivery.service.js';

const TRACING = token<Tracing>('Tracing');
const TRACED_SENDER = token<Sender>('TracedSender');

/** Connects the engine in src/delivery to Kafka, MongoDB and HTTP. */
@Module({
  providers: [
    provideClass(HttpSender, [SETTINGS]),
    provideValue(TRACING, [LOGGER], startTracing),
    provideValue(TRACED_SENDER, [TRACING, HttpSender], (tracing, sender) => tracing.traced(sender)),
    provideClass(EndpointDisabler, [TenantStore, AuditService]),
    provideObject(INJECTED_PORTS, {
      publisher: KafkaPublisher,
      store: CALLBACK_STORE,
      lanes: MongoLanes,
      openCallbacks: MongoOpenCallbacks,
      backlogs: MongoBacklogs,
      health: MongoHealth,
      uptime: MongoUptime,
      disabler: EndpointDisabler,
      watermarkStore: MongoWatermarks,
      rates: MongoRates,
      rejections: RejectionStore,
      directory: TenantDirectory,
      sender: TRACED_SENDER,
      observer: Telemetry,
      policies: POLICIES,
      limits: HEALTH_LIMITS,
    }),
    DeliveryService,
  ],
  exports: [DeliveryService],
})
export class DeliveryModule implements OnModuleInit {
  constructor(
    @Inject(Lifecycle) private readonly lifecycle: Lifecycle,
    @Inject(Telemetry) private readonly telemetry: Telemetry,
    @Inject(ActivityStore) private readonly activity: ActivityStore,
    @Inject(TRACING) private readonly tracing: Tracing,
  ) {}

  onModuleInit(): void {
    this.lifecycle.onStop('telemetry', () => this.telemetry.saveActivity(this.activity));
    this.lifecycle.onStop('telemetry', () => this.tracing.close());
  }
}
