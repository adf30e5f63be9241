import { Engine } from '../delivery/engine.js';
import type { Ports } from '../delivery/ports.js';
import { Consumers } from '../kafka/consumers.js';
import { sleep, systemClock } from '../runtime/clock.js';
import { watchEventLoop } from '../runtime/event-loop.js';
import { tuneMemory } from '../runtime/tune-memory.js';
import { withTimeout } from '../runtime/with-timeout.js';
import { HttpSender } from '../http/http-sender.js';
import { socketLimit } from '../http/connection/sockets.js';
import { FORMAT } from '../mongo/callbacks/documents.js';
import { MongoLanes } from '../mongo/collections/lanes.js';
import { MongoRates } from '../mongo/collections/rates.js';
import type { Tracing } from '../telemetry/tracing.js';
import { startJobs } from './jobs.js';
import type { Parts } from './parts.js';

const LAST_SYNC_MS = 1000;
const STANDING_BY = 'standing by until the workers of the previous release have stopped';

/** The role that delivers: Kafka's consumers feed the engine. */
export class Worker {
  private readonly sender: HttpSender;
  private readonly ports: Ports;
  private readonly engine: Engine;
  private readonly consumers: Consumers;
  private stopJobs?: () => void;
  private isStandingBy = false;
  private isStopped = false;

  constructor(
    private readonly parts: Parts,
    private readonly tracing: Tracing,
  ) {
    const { cluster, directory, health, log, mongo, policies, rejections, store, telemetry } = parts;
    this.sender = new HttpSender(parts.settings);
    this.ports = {
      clock: systemClock,
      publisher: log,
      store,
      lanes: new MongoLanes(mongo),
      openCallbacks: parts.openCallbacks,
      backlogs: parts.backlogs,
      health: parts.destinationHealth,
      commandPartitions: {
        names: () => this.consumers.names(),
        watermarks: () => this.consumers.watermarks(),
        readingOf: (topic, partition) => this.consumers.readingOf(topic, partition),
      },
      watermarkStore: parts.watermarks,
      rates: new MongoRates(mongo),
      rejections,
      directory,
      sender: tracing.traced(this.sender),
      observer: telemetry,
      policies,
      overloaded: watchEventLoop(),
      socketLimit: socketLimit(),
    };
    this.engine = new Engine(this.ports);
    this.consumers = new Consumers(cluster, this.engine, (topic, count) => telemetry.lostRecords(topic, count));

    // One that stands by counts as ready, or a rolling upgrade would never go on to stop the workers that it waits for.
    health.readyWhen('consumers', () => (this.isStandingBy ? undefined : this.consumers.notReady()));
    health.unimpairedWhen('upgrade', () => (this.isStandingBy ? STANDING_BY : undefined));
    health.aliveWhen('consumers', () => this.consumers.dead());
    telemetry.watch({
      overdue: () => this.consumers.overdue(),
      breakersOpen: () => this.engine.destinations.breakersOpen(),
    });
  }

  async start(): Promise<void> {
    await this.awaitOlderWorkers();
    if (this.isStopped) return;
    tuneMemory();
    this.consumers.start();
    this.stopJobs = startJobs(this.parts, this.ports, this.consumers, this.engine);
  }

  /** The groups are left before the slow attempts end: each has a stand-in, so another instance can take over at once. */
  async stop(): Promise<void> {
    this.isStopped = true;
    this.stopJobs?.();
    await Promise.all([this.consumers.stop(), this.engine.stopBacklogs()]);
    await this.engine.idle();
    // What it has learnt in its last second is worth a moment, and no more.
    await withTimeout(LAST_SYNC_MS, this.engine.destinations.sync()).catch(() => undefined);
    this.sender.close();
    await Promise.all([this.parts.telemetry.saveActivity(this.parts.activity), this.tracing.close()]);
  }

  /** A worker of format 1 would misread what this one stores, so the two never work at the same time. */
  private async awaitOlderWorkers(): Promise<void> {
    const { logger, mongo, workers } = this.parts;
    const isOlder = ({ format }: { format: number }): boolean => format < FORMAT;
    while (!this.isStopped && (await mongo.retrying(() => workers.reports())).some(isOlder)) {
      if (!this.isStandingBy) logger.warn(STANDING_BY);
      this.isStandingBy = true;
      await sleep(systemClock, 1000);
    }
    this.isStandingBy = false;
  }
}
