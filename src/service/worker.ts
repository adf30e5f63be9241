import { Engine } from '../engine/engine.js';
import type { Ports } from '../engine/ports.js';
import { Consumers } from '../kafka/consumers.js';
import { systemClock } from '../runtime/clock.js';
import { watchEventLoop } from '../runtime/event-loop.js';
import { tuneMemory } from '../runtime/tune-memory.js';
import { HttpSender } from '../sender/http-sender.js';
import { MongoLanes } from '../store/lanes.js';
import { MongoRates } from '../store/rates.js';
import type { Tracing } from '../telemetry/tracing.js';
import { startChores } from './chores.js';
import type { Parts } from './parts.js';

/** The role that delivers: Kafka's consumers feed the engine. */
export class Worker {
  private readonly sender: HttpSender;
  private readonly ports: Ports;
  private readonly engine: Engine;
  private readonly consumers: Consumers;
  private stopChores?: () => void;

  constructor(
    private readonly parts: Parts,
    private readonly tracing: Tracing,
  ) {
    const { backlog, cluster, directory, health, log, mongo, policies, rejections, store, telemetry } = parts;
    this.sender = new HttpSender(parts.settings);
    this.ports = {
      clock: systemClock,
      log,
      store,
      lanes: new MongoLanes(mongo),
      backlog,
      rates: new MongoRates(mongo),
      rejections,
      directory,
      sender: tracing.traced(this.sender),
      observer: telemetry,
      policies,
      overloaded: watchEventLoop(),
    };
    this.engine = new Engine(this.ports);
    this.consumers = new Consumers(cluster, this.engine);

    health.readyWhen('consumers', () => this.consumers.notReady());
    health.aliveWhen('consumers', () => this.consumers.dead());
    telemetry.watch({
      overdue: () => this.consumers.overdue(),
      breakersOpen: () => this.engine.destinations.breakersOpen(),
    });
  }

  start(): void {
    tuneMemory();
    this.consumers.start();
    this.stopChores = startChores(this.parts, this.ports, this.consumers, this.engine.destinations);
  }

  /** The groups are left before the slow attempts end: each has a stand-in, so another instance can take over at once. */
  async stop(): Promise<void> {
    this.stopChores?.();
    await this.consumers.stop();
    await this.engine.idle();
    this.sender.close();
    await Promise.all([this.parts.telemetry.saveActivity(this.parts.activity), this.tracing.close()]);
  }
}
