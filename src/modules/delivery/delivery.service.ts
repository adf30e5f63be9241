import { Inject, Injectable, type OnModuleInit } from '@nestjs/common';
import type { Logger } from 'pino';
import { Engine } from '../../delivery/engine.js';
import type { Ports } from '../../delivery/ports.js';
import { socketLimit } from '../../http/connection/sockets.js';
import { HttpSender } from '../../http/http-sender.js';
import { Cluster } from '../../kafka/cluster.js';
import { Consumers } from '../../kafka/consumers.js';
import { FORMAT } from '../../mongo/callbacks/documents.js';
import { WorkerStore } from '../../mongo/collections/workers.js';
import { queueFormat1Lanes } from '../../mongo/migrations/format-1-lanes.js';
import { Mongo } from '../../mongo/mongo.js';
import { sleep, systemClock } from '../../runtime/clock.js';
import { watchEventLoop } from '../../runtime/event-loop.js';
import { tuneMemory } from '../../runtime/tune-memory.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import { Health } from '../../telemetry/health.js';
import { Telemetry } from '../../telemetry/telemetry.js';
import { Lifecycle } from '../infrastructure/lifecycle.module.js';
import { token } from '../infrastructure/providers.js';
import { LOGGER } from '../infrastructure/telemetry.module.js';

const LAST_SYNC_MS = 1000;
const STANDBY_POLL_MS = 1000;
const STANDING_BY = 'standing by until the workers of the previous release have stopped';

/** The engine's ports that are providers. `DeliveryService` adds the others. */
type InjectedPorts = Omit<Ports, 'clock' | 'commandPartitions' | 'overloaded' | 'socketLimit'>;
export const INJECTED_PORTS = token<InjectedPorts>('InjectedPorts');

/** Builds the engine and the Kafka consumers that feed it, and starts and stops them. No record passes through it. */
@Injectable()
export class DeliveryService implements OnModuleInit {
  readonly ports: Ports;
  readonly engine: Engine;
  readonly consumers: Consumers;
  private isStandingBy = false;

  constructor(
    @Inject(INJECTED_PORTS) injectedPorts: InjectedPorts,
    @Inject(Cluster) cluster: Cluster,
    @Inject(HttpSender) private readonly sender: HttpSender,
    @Inject(Mongo) private readonly mongo: Mongo,
    @Inject(WorkerStore) private readonly workers: WorkerStore,
    @Inject(Lifecycle) private readonly lifecycle: Lifecycle,
    @Inject(Health) private readonly health: Health,
    @Inject(Telemetry) private readonly telemetry: Telemetry,
    @Inject(LOGGER) private readonly logger: Logger,
  ) {
    this.ports = {
      ...injectedPorts,
      clock: systemClock,
      // The engine and the consumers need each other, so this port looks the consumers up at each call.
      commandPartitions: {
        names: () => this.consumers.names(),
        watermarks: () => this.consumers.watermarks(),
        readingOf: (topic, partition) => this.consumers.readingOf(topic, partition),
      },
      overloaded: watchEventLoop(),
      socketLimit: socketLimit(),
    };
    this.engine = new Engine(this.ports);
    this.consumers = new Consumers(cluster, this.engine, (topic, count) => telemetry.lostRecords(topic, count));
  }

  onModuleInit(): void {
    const { consumers, engine, health, lifecycle, telemetry } = this;
    lifecycle.onStart('delivery', () => this.start());
    lifecycle.onStop('delivery', () => this.stop());
    // A worker on standby counts as ready. Otherwise a rolling upgrade would never stop the old workers it waits for.
    health.readyWhen('consumers', () => (this.isStandingBy ? undefined : consumers.notReady()));
    health.unimpairedWhen('upgrade', () => (this.isStandingBy ? STANDING_BY : undefined));
    health.aliveWhen('consumers', () => consumers.dead());
    telemetry.watch({ overdue: () => consumers.overdue(), breakersOpen: () => engine.destinations.breakersOpen() });
  }

  private async start(): Promise<void> {
    await this.waitForOlderWorkersToStop();
    if (this.lifecycle.isStopping) return;
    await this.mongo.retrying(() => queueFormat1Lanes(this.mongo));
    if (this.lifecycle.isStopping) return;
    tuneMemory();
    this.consumers.start();
  }

  private async stop(): Promise<void> {
    // The consumers leave their groups before the slow attempts have ended, so that other workers can take over the
    // partitions at once. That is safe, since each slow attempt has published a stand-in ticket.
    await Promise.all([this.consumers.stop(), this.engine.stopBacklogs()]);
    await this.engine.idle();
    // Saving the last second's changes to the destinations' health is useful, but must not hold up the shutdown.
    await withTimeout(LAST_SYNC_MS, this.engine.destinations.sync()).catch(() => undefined);
    this.sender.close();
  }

  /** A worker with an older storage format would misread what this one stores, so the two never work side by side. */
  private async waitForOlderWorkersToStop(): Promise<void> {
    const { lifecycle, logger, mongo, workers } = this;
    const isOlder = ({ format }: { format: number }): boolean => format < FORMAT;
    while (!lifecycle.isStopping && (await mongo.retrying(() => workers.reports())).some(isOlder)) {
      if (!this.isStandingBy) logger.warn(STANDING_BY);
      this.isStandingBy = true;
      await sleep(systemClock, STANDBY_POLL_MS);
    }
    this.isStandingBy = false;
  }
}
