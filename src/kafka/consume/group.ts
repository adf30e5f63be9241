import { setTimeout as sleep } from 'node:timers/promises';
import type { Cluster } from '../cluster.js';
import { Reader } from '../fetch/reader.js';
import { fullName, type GroupName, GROUPS } from '../topic-plan.js';
import type { Intake } from './intake.js';
import { Membership } from './membership.js';
import type { Partition } from './partition.js';

/** A slow attempt lets its record finish after 2 s, so only an outage or a command behind a claim takes this long. */
const FINISH_WITHIN_MS = 10_000;
/** Between fetches. A ticket is read well before its time, but a request is due already. */
const REST_MS: Record<GroupName, number> = { command: 0, requested: 10, retry: 25 };

/** One consumer group: its membership, the fetching of its partitions, and the intake of their records. */
export class Group<I extends Intake = Intake> {
  readonly intake: I;
  private readonly membership: Membership;
  private readonly reader: Reader<Partition>;

  constructor(
    private readonly cluster: Cluster,
    private readonly name: GroupName,
    newIntake: (hungry: () => void) => I,
  ) {
    const full = (each: string): string => fullName(cluster.settings, each);
    const wake = (): void => this.reader.wake();
    this.intake = newIntake(wake);
    this.membership = new Membership(cluster, { name: full(name), topics: GROUPS[name].map(full) }, wake);
    this.reader = new Reader(cluster, {
      feeds: () => this.partitions,
      onRecords: (partition) => this.intake.offer(partition),
      onTrouble: (error) => cluster.complain(`the records of ${full(name)}`, error),
      restMs: REST_MS[name],
    });
  }

  get partitions(): Partition[] {
    return this.membership.partitions;
  }

  /** Resolves after `stop`. */
  async run(): Promise<void> {
    await Promise.all([this.membership.run(), this.reader.run()]);
  }

  problem(): string | undefined {
    const problem = this.membership.problem() ?? this.reader.trouble.lasting();
    return problem && `${fullName(this.cluster.settings, this.name)}: ${problem}`;
  }

  async stop(): Promise<void> {
    this.reader.close();
    const deadline = Date.now() + FINISH_WITHIN_MS;
    while (this.intake.running > 0 && Date.now() < deadline) await sleep(20);
    await this.membership.leave();
  }
}
