import { type DynamicModule, Global, Inject, Module, type OnModuleInit } from '@nestjs/common';
import type { Source } from '../../contract/sources/source.js';
import { Cluster } from '../../kafka/cluster.js';
import { KafkaPublisher } from '../../kafka/publisher.js';
import { SourceLags } from '../../kafka/sources/source-lags.js';
import { Health } from '../../telemetry/health.js';
import { Telemetry } from '../../telemetry/telemetry.js';
import { SETTINGS, SOURCES } from './config.module.js';
import { Lifecycle } from './lifecycle.module.js';
import { provideClass, token } from './providers.js';
import { LOGGER } from './telemetry.module.js';

/** How long a role that can work without Kafka still waits for it at the start, before it reports ready. */
const WAIT_AT_START_MS = 10_000;

const IS_REQUIRED = token<boolean>('IsKafkaRequired');

const providers = [
  provideClass(Cluster, [SETTINGS, LOGGER]),
  provideClass(KafkaPublisher, [Cluster]),
  provideClass(SourceLags, [Cluster]),
];

/** Provides the connection to Kafka, and the publisher. */
@Global()
@Module({ providers, exports: providers })
export class KafkaModule implements OnModuleInit {
  /** `required`: whether `/readyz` fails while Kafka is unavailable. */
  static forRoot({ required }: { required: boolean }): DynamicModule {
    return { module: KafkaModule, providers: [{ provide: IS_REQUIRED, useValue: required }] };
  }

  constructor(
    @Inject(IS_REQUIRED) private readonly isRequired: boolean,
    @Inject(Cluster) private readonly cluster: Cluster,
    @Inject(SourceLags) private readonly sourceLags: SourceLags,
    @Inject(SOURCES) private readonly sources: Source[],
    @Inject(Lifecycle) private readonly lifecycle: Lifecycle,
    @Inject(Health) private readonly health: Health,
    @Inject(Telemetry) private readonly telemetry: Telemetry,
  ) {}

  onModuleInit(): void {
    const { cluster, health, lifecycle, telemetry } = this;
    lifecycle.onStart('connections', () => cluster.start());
    lifecycle.onStop('connections', () => cluster.close());
    telemetry.watch({ lag: () => cluster.lag(), sourceLags: () => this.sourceLags.read(this.sources) });
    if (this.isRequired) health.readyWhen('Kafka', () => cluster.problem());
    else this.reportOutageAsImpairment();
  }

  private reportOutageAsImpairment(): void {
    const { cluster, health } = this;
    const waitsUntil = Date.now() + WAIT_AT_START_MS;
    let hasAnswered = false;
    health.readyWhen('Kafka', () => {
      hasAnswered ||= cluster.problem() === undefined;
      return hasAnswered || Date.now() > waitsUntil ? undefined : cluster.problem();
    });
    health.unimpairedWhen('Kafka', () => cluster.problem());
  }
}
