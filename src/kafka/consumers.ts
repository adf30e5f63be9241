import { digest } from '../domain/callback/ids.js';
import type { CommandPartitions, RecordHandler } from '../domain/ports.js';
import type { Watermark } from '../domain/scheduling/watermark.js';
import { systemClock } from '../runtime/clock.js';
import type { Cluster } from './cluster.js';
import { Dispatcher } from './intake/dispatcher.js';
import { Group } from './groups/group.js';
import { InputIntake } from './intake/input-intake.js';
import type { Intake, Signals } from './intake/intake.js';
import { TierIntake } from './intake/tier-intake.js';
import { COMMAND, fullName, type GroupName, GROUPS, REQUESTED } from './topic-plan.js';

/** Runs the three consumer groups and hands their records to the engine, as fast as it has room for them. */
export class Consumers implements CommandPartitions {
  private readonly command: Group;
  private readonly requested: Group;
  private readonly groups: Group[];
  private readonly dispatcher: Dispatcher;
  private isStopped = false;
  private crashReason?: string;

  constructor(
    private readonly cluster: Cluster,
    engine: RecordHandler,
    onLost: (topic: string, count: number) => void,
  ) {
    const dispatcher = (this.dispatcher = new Dispatcher(systemClock, setImmediate, this.onCrash));
    const group = (name: GroupName, intakeOf: (signals: Signals) => Intake): Group =>
      new Group(
        cluster,
        name,
        (stopped) => dispatcher.add(intakeOf({ stopped, ready: dispatcher.wake, failed: this.onCrash })),
        onLost,
      );
    const retry = group('retry', (signals) => new TierIntake(cluster.logger, engine, signals));
    this.command = group('command', (signals) => new InputIntake(cluster, engine, signals));
    this.requested = group('requested', (signals) => new InputIntake(cluster, engine, signals));
    this.groups = [this.command, this.requested, retry];
  }

  start(): void {
    for (const group of this.groups) group.run().catch(this.onCrash);
  }

  /** Stops reading, lets the records finish, commits and leaves. */
  async stop(): Promise<void> {
    this.isStopped = true;
    this.dispatcher.stop();
    await Promise.all(this.groups.map((group) => group.stop()));
  }

  /** Why a group can't join or fetch, if one can't. */
  notReady(): string | undefined {
    return this.isStopped ? 'stopping' : this.groups.map((group) => group.problem()).find(Boolean);
  }

  /** Why a consumer has crashed, if one has. Kafka's failures are retried, so this always means a bug in callbackd. */
  dead(): string | undefined {
    return this.crashReason;
  }

  /** The instance that owns partition 0 of the command topic runs the background jobs. */
  isLeader(): boolean {
    return !this.isStopped && this.command.partitions.some(({ partition }) => partition === 0);
  }

  /** Shares tasks out among the workers: a task belongs to the owner of the command partition that its id hashes to. */
  ownsTask(id: string): boolean {
    const { cluster } = this;
    const own =
      Number.parseInt(digest(id).slice(0, 8), 16) % cluster.partitionCount(fullName(cluster.settings, COMMAND));
    return !this.isStopped && this.command.partitions.some(({ partition }) => partition === own);
  }

  names(): string[] {
    const { cluster } = this;
    return [COMMAND, REQUESTED].flatMap((topic) =>
      Array.from(
        { length: cluster.partitionCount(fullName(cluster.settings, topic)) },
        (_, index) => `${topic}:${index}`,
      ),
    );
  }

  watermarks(): Watermark[] {
    return [this.command, this.requested].flatMap((group) => {
      group.scanIfStuck();
      return group.partitions.map((partition) => partition.watermark());
    });
  }

  readingOf(topic: string, partition: number): object | undefined {
    const { partitions } = topic === COMMAND ? this.command : this.requested;
    // A partition gets a new offset window with each assignment, and whenever it seeks back.
    return partitions.find((each) => each.partition === partition)?.window;
  }

  /**
   * For each topic, how long the oldest unfinished record on this instance has been due. A request is due at its
   * timestamp or, if it can't be read yet, from when it was first known to be there.
   */
  overdue(): { topic: string; seconds: number }[] {
    const now = Date.now();
    const partitions = this.groups.flatMap((group) => group.partitions);
    return Object.values(GROUPS)
      .flat()
      .map((topic) => {
        const own = partitions.filter(({ name }) => name === topic);
        const unread = topic === REQUESTED || topic === COMMAND ? own.map((it) => it.unreadSince()) : [];
        return { topic, seconds: (now - Math.min(now, ...own.map((it) => it.earliestDue()), ...unread)) / 1000 };
      });
  }

  private readonly onCrash = (error: unknown): void => {
    if (this.isStopped) return;
    this.crashReason ??= `a consumer failed: ${error instanceof Error ? error.message : String(error)}`;
    this.cluster.logger.error({ err: error }, 'a consumer failed');
  };
}
