import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { Source, SourceStatus } from '../../contract/sources/source.js';
import { reject } from '../../delivery/handlers/reject.js';
import { Cluster } from '../../kafka/cluster.js';
import { KafkaPublisher } from '../../kafka/publisher.js';
import { SourceConsumer, type SourcePorts } from '../../kafka/sources/source-consumer.js';
import { RejectionStore } from '../../mongo/collections/rejections.js';
import { MongoCheckpoints } from '../../mongo/collections/source-checkpoints.js';
import { Health } from '../../telemetry/health.js';
import { Telemetry } from '../../telemetry/telemetry.js';
import { SOURCES } from '../infrastructure/config.module.js';
import { Lifecycle } from '../infrastructure/lifecycle.module.js';

/** Starts and stops a consumer for each source, and reports on them. No record passes through it. */
@Injectable()
export class SourcesService implements OnModuleInit {
  private readonly consumers: SourceConsumer[];
  private crashReason?: string;

  constructor(
    @Inject(SOURCES) private readonly sources: Source[],
    @Inject(Cluster) cluster: Cluster,
    @Inject(KafkaPublisher) publisher: KafkaPublisher,
    @Inject(RejectionStore) rejections: RejectionStore,
    @Inject(MongoCheckpoints) checkpoints: MongoCheckpoints,
    @Inject(Lifecycle) private readonly lifecycle: Lifecycle,
    @Inject(Health) private readonly health: Health,
    @Inject(Telemetry) private readonly telemetry: Telemetry,
  ) {
    const ports: SourcePorts = {
      checkpoints,
      write: (requests) => publisher.relayed(requests),
      reject: (rejection, record) => reject({ publisher, rejections, observer: telemetry }, rejection, record),
      count: (source, result, records) => telemetry.sourceRecords(source, result, records),
      lost: (source, records) => telemetry.lostSourceRecords(source, records),
      failed: (error) => {
        this.crashReason ??= `a consumer failed: ${error instanceof Error ? error.message : String(error)}`;
        telemetry.failed(error);
      },
    };
    this.consumers = sources.map((source) => new SourceConsumer(cluster, source, ports));
  }

  onModuleInit(): void {
    const { consumers, health, lifecycle, telemetry } = this;
    lifecycle.onStart('delivery', () => consumers.forEach((consumer) => consumer.start()));
    lifecycle.onStop('delivery', () => Promise.all(consumers.map((consumer) => consumer.stop())));
    health.aliveWhen('sources', () => this.crashReason);
    health.readyWhen('sources', () => {
      const starting = this.sources.filter((_, index) => !consumers[index]!.hasStarted()).map(({ name }) => name);
      return starting.length > 0 ? `the start of ${starting.join(', ')} is not committed yet` : undefined;
    });
    for (const [index, { name }] of this.sources.entries()) {
      health.unimpairedWhen(`source ${name}`, () => consumers[index]!.status().problem);
    }
    telemetry.watchSources(this.sources, () => this.statuses());
  }

  statuses(): SourceStatus[] {
    return this.consumers.map((consumer) => consumer.status());
  }
}
