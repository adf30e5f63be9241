import type { Clock, RecordHandler } from '../../../src/domain/ports.js';
import { Engine } from '../../../src/delivery/engine.js';
import { startEngineJobs } from '../../../src/delivery/jobs/schedule.js';
import { Dispatcher } from '../../../src/kafka/intake/dispatcher.js';
import { InputIntake } from '../../../src/kafka/intake/input-intake.js';
import type { Intake, Signals } from '../../../src/kafka/intake/intake.js';
import { TierIntake } from '../../../src/kafka/intake/tier-intake.js';
import type { Feed } from '../../../src/kafka/fetch/feed.js';
import { repeat } from '../../../src/runtime/repeat.js';
import { SECOND } from '../time.js';
import type { World } from '../world.js';
import { COMMAND, REQUESTED } from './log.js';
import { portsOf } from './ports.js';
import { Process } from './process.js';
import type { Reader } from './reader.js';

/** How long a broker holds a fetch that finds nothing. */
const IDLE_FETCH_MS = 300;

/** The real engine, its jobs and its intakes, wired as the worker wires them. */
export class Instance {
  readonly process: Process;
  readonly engine: Engine;
  readonly readers = new Set<Reader>();
  stopping = false;
  private readonly dispatcher: Dispatcher;
  private readonly intakes: Record<string, Intake>;
  private readonly stopJobs: () => void;

  constructor(
    private readonly world: World,
    name: string,
  ) {
    const { bounds, tierBounds, chance, group, history, mutation } = world;
    const process = (this.process = new Process(world, name, chance.between(-history.skewMs / 2, history.skewMs / 2)));
    const intact = portsOf(world, process, this.readers);
    const ports = mutation.ports?.(intact, process, world) ?? intact;
    this.engine = new Engine(ports);

    const { clock, observer } = ports;
    const onError = (error: unknown) => observer.failed(error);
    const dispatcher = (this.dispatcher = new Dispatcher(clock, (task) => void clock.after(0, task), onError));
    const signals: Signals = {
      stopped: (feed) => this.readerOf(feed)?.fetch(),
      ready: dispatcher.wake,
      failed: onError,
    };
    const handler = this.timed(this.engine);
    const inputs = () => dispatcher.add(new InputIntake({ waitFor() {} }, handler, signals, bounds));
    const tiers = dispatcher.add(new TierIntake({ warn: onError }, handler, signals, tierBounds));
    this.intakes = { tiers, [COMMAND]: inputs(), [REQUESTED]: inputs() };

    const suspendable: Clock = {
      ...clock,
      after: (ms, task) => clock.after(ms, () => world.whenAwake(task, (later) => clock.after(0, later))),
    };
    const schedule = {
      clock: suspendable,
      isLeader: () => group.isLeader(this),
      mayReconcile: () => this.mayReconcile(),
      onError,
    };
    this.stopJobs = startEngineJobs(this.engine, ports, schedule);
    repeat(suspendable, IDLE_FETCH_MS, async () => this.readers.forEach((reader) => reader.fetch(true)), onError);
  }

  get isIdle() {
    return Object.values(this.intakes).every(({ running }) => running === 0);
  }

  intakeOf(topic: string) {
    return this.intakes[topic] ?? this.intakes.tiers;
  }

  /** Stops taking new work, and resolves once the instance has released its backlog leases. */
  stopTaking() {
    this.stopping = true;
    this.stopJobs();
    this.dispatcher.stop();
    return this.engine.stopBacklogs();
  }

  private readerOf(feed: Feed) {
    const partition = 'owner' in feed ? feed.owner : feed;
    return [...this.readers].find((reader) => reader.partition === partition);
  }

  /** Wraps the engine to record how long each record holds its offset, and to trigger a commit afterwards. */
  private timed(engine: Engine): RecordHandler {
    const { history, time } = this.world;
    const timed = async <Result>(handled: Promise<Result>, { topic }: { topic: string }) => {
      const from = time.now;
      const result = await handled;
      history.handled.push({ from, to: time.now });
      this.process.clock.after(0, () => {
        for (const reader of this.readers) if (reader.partition.name === topic) reader.commitSoon();
      });
      return result;
    };
    return {
      input: (input, record, assignment) => timed(engine.input(input, record, assignment), record),
      ticket: (ticket, place) => timed(engine.ticket(ticket, place), place),
      room: (kind) => engine.room(kind),
      isReadyForInput: (tenant) => engine.isReadyForInput(tenant),
      isReadyForTicket: (ticket) => engine.isReadyForTicket(ticket),
    };
  }

  private async mayReconcile() {
    const { faults, group } = this.world;
    if (!group.isLeader(this) || faults.waitMsFor('kafka') + faults.waitMsFor('mongodb') > 0) return false;
    const readers = [...group.running].flatMap((instance) => [...instance.readers]);
    return readers.every((reader) => reader.overdueMs() < 30 * SECOND);
  }
}
