import type { Handler } from '../callback/ports.js';
import type { Cluster } from './cluster.js';
import { Group } from './consume/group.js';
import { InputIntake } from './consume/input-intake.js';
import type { Signals } from './consume/intake.js';
import { TierIntake } from './consume/tier-intake.js';
import { GROUPS } from './topic-plan.js';

/** The engine can stop being busy without finishing a record, so it is asked again this often. */
const BUSY_FOR_MS = 20;
/** Then replies and heartbeats get the event loop. */
const TURNS_AT_ONCE = 128;

/** Reads every topic that the engine works from, as fast as the engine has room. */
export class Consumers {
  private readonly command: Group<InputIntake>;
  private readonly requested: Group<InputIntake>;
  private readonly retry: Group<TierIntake>;
  private readonly groups: Group[];
  private timer?: NodeJS.Timeout;
  private isPumpQueued = false;
  private isStopped = false;
  private death?: string;

  constructor(
    private readonly cluster: Cluster,
    private readonly engine: Handler,
  ) {
    const signals = (hungry: () => void): Signals => ({ hungry, ready: this.queuePump, failed: this.die });
    this.command = new Group(cluster, 'command', (hungry) => new InputIntake(cluster, engine, signals(hungry)));
    this.requested = new Group(cluster, 'requested', (hungry) => new InputIntake(cluster, engine, signals(hungry)));
    this.retry = new Group(cluster, 'retry', (hungry) => new TierIntake(cluster.logger, engine, signals(hungry)));
    this.groups = [this.command, this.requested, this.retry];
  }

  start(): void {
    for (const group of this.groups) group.run().catch(this.die);
  }

  /** Stops reading, lets the records finish, commits and leaves. */
  async stop(): Promise<void> {
    this.isStopped = true;
    clearTimeout(this.timer);
    await Promise.all(this.groups.map((group) => group.stop()));
  }

  notReady(): string | undefined {
    return this.isStopped ? 'stopping' : this.groups.map((group) => group.problem()).find(Boolean);
  }

  /** Kafka's failures are waited out, so this is only ever a fault in callbackd. */
  dead(): string | undefined {
    return this.death;
  }

  isLeader(): boolean {
    return !this.isStopped && this.command.partitions.some(({ partition }) => partition === 0);
  }

  /** For each topic, how long its oldest unfinished record here has been due. A request is due at its timestamp. */
  overdue(): { topic: string; seconds: number }[] {
    const now = Date.now();
    const partitions = this.groups.flatMap((group) => group.partitions);
    return Object.values(GROUPS)
      .flat()
      .map((topic) => {
        const dues = partitions.filter(({ name }) => name === topic).map((partition) => partition.earliestDue());
        return { topic, seconds: (now - Math.min(now, ...dues)) / 1000 };
      });
  }

  private readonly queuePump = (): void => {
    if (this.isPumpQueued) return;
    this.isPumpQueued = true;
    setImmediate(() => {
      this.isPumpQueued = false;
      clearTimeout(this.timer);
      try {
        if (!this.isStopped) this.pump();
      } catch (error) {
        this.die(error);
      }
    });
  };

  private pump(): void {
    const { engine } = this;
    const tickets = this.retry.intake;
    const now = Date.now();
    tickets.readAhead(now);
    for (let turn = 0; turn < TURNS_AT_ONCE; turn++) {
      const [noTickets, noInputs] = [engine.busy('ticket'), engine.busy('input')];
      let moved = !noTickets && tickets.step(now);
      if (!noInputs && this.command.intake.step(now)) moved = true;
      if (!noInputs && this.requested.intake.step(now)) moved = true;
      if (moved) continue;
      const ticketInMs = noTickets ? BUSY_FOR_MS : tickets.readyAt() - Date.now();
      return this.pumpIn(Math.min(ticketInMs, noInputs ? BUSY_FOR_MS : Infinity));
    }
    this.queuePump();
  }

  private pumpIn(ms: number): void {
    if (ms < Infinity) this.timer = setTimeout(this.queuePump, Math.max(1, ms));
  }

  private readonly die = (error: unknown): void => {
    if (this.isStopped) return;
    this.death ??= `a consumer failed: ${error instanceof Error ? error.message : String(error)}`;
    this.cluster.logger.error({ err: error }, 'a consumer failed');
  };
}
