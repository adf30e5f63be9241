import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { FailureStreak } from '../../runtime/failure-streak.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import { type Brokers, inTime } from '../client/client.js';
import { type Coordinator, coordinatorOf, type Member } from '../client/coordinator.js';
import type { Link } from '../client/link.js';
import type { Cluster } from '../cluster.js';
import { explain, typeOf } from '../errors.js';
import { shortName } from '../topic-plan.js';
import { byTopic, join } from './assignor.js';
import { Partition } from '../intake/partition.js';

const BEAT_MS = 1000;
const LEAVE_WITHIN_MS = 3000;

/**
 * This instance's place in one consumer group: joins, beats and commits, whatever the records are doing. kafkajs's own
 * consumer can't: it beats only between batches, starts every partition afresh at a rebalance, and can die unnoticed.
 *
 * Work goes on during a rebalance, and a partition that stays here is not disturbed. Claims make two owners harmless.
 */
export class Membership {
  partitions: Partition[] = [];
  private readonly link: Link<Brokers>;
  private readonly member: Member;
  private readonly leaving = new AbortController();
  /** The partition counts that the present generation was joined with. Nothing means that it is time to join. */
  private joinedWith?: Map<string, number>;
  private readonly trouble: FailureStreak;
  private isMember = false;

  constructor(
    private readonly cluster: Cluster,
    private readonly group: { name: string; topics: string[] },
    private readonly onAssigned: () => void,
  ) {
    this.trouble = new FailureStreak(explain, (error) => cluster.logWait(`the group ${group.name}`, error));
    this.link = cluster.link((client) => client.brokers());
    this.member = { groupId: group.name, memberId: '', groupGenerationId: -1 };
  }

  problem(): string | undefined {
    return this.isMember ? this.trouble.persistentReason() : (this.trouble.latestReason() ?? 'not joined yet');
  }

  async run(): Promise<void> {
    while (!this.leaving.signal.aborted) {
      try {
        await this.withCoordinator((coordinator) => this.takePart(coordinator));
      } catch (error) {
        if (this.leaving.signal.aborted || this.cluster.isClosed) return;
        this.trouble.record(error);
        await this.rest(this.trouble.backoffMs());
      }
    }
  }

  /** If Kafka can't be told, the session runs out and the records are read again. */
  async leave(): Promise<void> {
    this.leaving.abort();
    this.link.close();
    if (this.member.memberId === '') return;
    const leaving = this.withCoordinator(async (coordinator) => {
      await this.commit(coordinator).finally(() => coordinator.leaveGroup(this.member));
    });
    await withTimeout(LEAVE_WITHIN_MS, leaving).catch((error) => {
      this.cluster.logger.warn({ group: this.group.name, error: explain(error) }, 'left without a last commit');
    });
    this.link.close();
  }

  private withCoordinator(call: (coordinator: Coordinator) => Promise<void>): Promise<void> {
    return this.link.use(async (brokers) => {
      // With no topic named, the broker would describe every one in the cluster.
      await inTime(brokers.addMultipleTargetTopics(this.group.topics.filter((topic) => this.cluster.has(topic))));
      await call(await inTime(coordinatorOf(brokers, this.group.name)));
    });
  }

  private async takePart(coordinator: Coordinator): Promise<void> {
    while (!this.leaving.signal.aborted) {
      try {
        await inTime(this.beat(coordinator));
        this.trouble.clear();
        await this.rest(BEAT_MS);
      } catch (error) {
        const type = typeOf(error);
        if (type === 'UNKNOWN_MEMBER_ID') this.expelled();
        else if (type === 'REBALANCE_IN_PROGRESS' || type === 'ILLEGAL_GENERATION') this.joinedWith = undefined;
        else throw error;
      }
    }
  }

  private async beat(coordinator: Coordinator): Promise<void> {
    await this.commit(coordinator);
    const counts = new Map(this.group.topics.map((topic) => [topic, this.cluster.partitions(topic)]));
    if (isDeepStrictEqual(counts, this.joinedWith)) await coordinator.heartbeat(this.member);
    else await this.rejoin(coordinator, counts);
  }

  /** Others have had the partitions since, or an operator has moved the offsets. */
  private expelled(): void {
    for (const partition of this.partitions.splice(0)) partition.revoke();
    this.member.memberId = '';
    this.joinedWith = undefined;
    this.isMember = false;
  }

  private async rejoin(coordinator: Coordinator, counts: Map<string, number>): Promise<void> {
    this.joinedWith = undefined;
    const assignment = await join(coordinator, this.member, counts);
    const isKept = ({ topic, partition }: Partition): boolean => assignment[topic]?.includes(partition) ?? false;
    for (const partition of this.partitions) if (!isKept(partition)) partition.revoke();
    this.partitions = this.partitions.filter(isKept);

    const added = Object.entries(assignment)
      .flatMap(([topic, partitions]) => partitions.map((partition) => ({ topic, partition })))
      .filter((one) => !this.partitions.some((kept) => kept.topic === one.topic && kept.partition === one.partition));
    const asked = { groupId: this.group.name, topics: byTopic(added) };
    for (const { topic, partitions } of added.length > 0 ? (await coordinator.offsetFetch(asked)).responses : []) {
      for (const { partition, offset } of partitions) {
        const committed = Number(offset) < 0 ? undefined : Number(offset);
        this.partitions.push(new Partition(topic, shortName(this.cluster.settings, topic), partition, committed));
      }
    }
    this.joinedWith = counts;
    this.isMember = true;
    this.cluster.logger.info({ group: this.group.name, partitions: this.partitions.length }, 'joined');
    this.onAssigned();
  }

  /** A group that is rebalancing may refuse it. Then it waits for the next beat, or the new owner reads them again. */
  private async commit(coordinator: Coordinator): Promise<void> {
    const moved = this.partitions
      .map((owner) => ({ owner, topic: owner.topic, partition: owner.partition, offset: owner.committable() }))
      .filter(
        ({ owner, topic, offset }) => offset !== undefined && offset !== owner.committed && this.cluster.has(topic),
      );
    if (moved.length === 0) return;
    try {
      await coordinator.offsetCommit({ ...this.member, topics: byTopic(moved) });
      for (const { owner, offset } of moved) owner.committed = offset;
    } catch (error) {
      const passing = ['REBALANCE_IN_PROGRESS', 'ILLEGAL_GENERATION', 'UNKNOWN_TOPIC_OR_PARTITION'];
      if (!passing.includes(typeOf(error) ?? '')) throw error;
    }
  }

  private async rest(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.leaving.signal }).catch(() => {});
  }
}
