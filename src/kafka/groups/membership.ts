import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { FailureStreak } from '../../runtime/failure-streak.js';
import { withTimeout } from '../../runtime/with-timeout.js';
import type { BrokerId, GroupMember, KafkaClient, PartitionOffset, TopicPartition } from '../client/client.js';
import { hasCode } from '../client/errors.js';
import type { Cluster } from '../cluster.js';
import { explain } from '../errors.js';
import { partitionKey } from '../offsets.js';
import type { ReconnectingClient } from '../reconnecting-client.js';
import { ASSIGNOR_NAME, assignRoundRobin } from './assignor.js';

/** Offsets are committed at the same interval. */
const HEARTBEAT_INTERVAL_MS = 1000;
/** How long the partitions of a killed instance go unread. Brokers allow no less than 6 s. */
const SESSION_TIMEOUT_MS = 8000;
const LEAVE_TIMEOUT_MS = 3000;

/** What a membership needs of a partition that it has been assigned. */
export interface AssignedPartition extends TopicPartition {
  /** What the group is known to hold. */
  committed?: number;
  committable(): number | undefined;
  revoke(): void;
}

export interface GroupOptions<Partition extends AssignedPartition> {
  name: string;
  topics: string[];
  hasTopic(topic: string): boolean;
  /** The member joins again whenever this changes. */
  partitionCount(topic: string): number;
  /** Makes the partitions that have just been assigned, from the group's offsets. An offset is -1 if there is none. */
  open(client: KafkaClient, commits: PartitionOffset[]): Partition[] | Promise<Partition[]>;
  onAssigned(): void;
}

/**
 * This instance's membership of one consumer group. It joins, sends heartbeats and commits in a loop of its own, so
 * that slow records can't make the session expire.
 *
 * Records are still handled during a rebalance, and a partition that stays here is not disturbed. Two instances may
 * then hold the same record for a moment, which is safe because only one of them can claim its callback.
 */
export class Membership<Partition extends AssignedPartition> {
  /** The partitions that are assigned to this instance. */
  partitions: Partition[] = [];
  isMember = false;
  readonly failures: FailureStreak;
  private readonly client: ReconnectingClient;
  private readonly member: GroupMember;
  private readonly leaving = new AbortController();
  /** Each topic's partition count when this generation was joined. Undefined when it is time to join again. */
  private joinedWith?: Map<string, number>;

  constructor(
    private readonly cluster: Cluster,
    private readonly group: GroupOptions<Partition>,
  ) {
    this.failures = new FailureStreak(explain, (error) => cluster.logWait(`the group ${group.name}`, error));
    this.client = cluster.newClient();
    this.member = { groupId: group.name, memberId: '', generationId: -1 };
  }

  problem(): string | undefined {
    return this.isMember ? this.failures.persistentReason() : (this.failures.latestReason() ?? 'not joined yet');
  }

  /** Keeps up the membership through any failure, and resolves after `leave`. */
  async run(): Promise<void> {
    while (!this.leaving.signal.aborted) {
      try {
        await this.withCoordinator((client, coordinator) => this.heartbeatLoop(client, coordinator));
      } catch (error) {
        if (this.leaving.signal.aborted || this.cluster.isClosed) return;
        this.failures.record(error);
        await this.sleepUnlessLeaving(this.failures.backoffMs());
      }
    }
  }

  /** Commits once more and leaves. If Kafka can't be reached, the session expires and some records are read again. */
  async leave(): Promise<void> {
    this.leaving.abort();
    this.client.disconnect();
    if (this.member.memberId === '') return;
    const leaving = this.withCoordinator(async (client, coordinator) => {
      await this.commit(client, coordinator).finally(() => client.leaveGroup(coordinator, this.member));
    });
    await withTimeout(LEAVE_TIMEOUT_MS, leaving).catch((error) => {
      this.cluster.logger.warn({ group: this.group.name, error: explain(error) }, 'left without a last commit');
    });
    this.client.disconnect();
  }

  private withCoordinator(call: (client: KafkaClient, coordinator: BrokerId) => Promise<void>): Promise<void> {
    return this.client.use(async (client) => {
      // This tells the client the brokers' addresses. Naming topics keeps the rest of the cluster out of the response.
      await client.metadata(this.group.topics.filter((topic) => this.group.hasTopic(topic)));
      await call(client, await client.findCoordinator(this.group.name));
    });
  }

  private async heartbeatLoop(client: KafkaClient, coordinator: BrokerId): Promise<void> {
    while (!this.leaving.signal.aborted) {
      try {
        await this.commit(client, coordinator);
        const counts = new Map(this.group.topics.map((topic) => [topic, this.group.partitionCount(topic)]));
        if (isDeepStrictEqual(counts, this.joinedWith)) await client.heartbeat(coordinator, this.member);
        else await this.rebalance(client, coordinator, counts);
        this.failures.clear();
        await this.sleepUnlessLeaving(HEARTBEAT_INTERVAL_MS);
      } catch (error) {
        if (hasCode(error, 'UNKNOWN_MEMBER_ID')) this.loseMembership();
        else if (hasCode(error, 'REBALANCE_IN_PROGRESS', 'ILLEGAL_GENERATION')) this.joinedWith = undefined;
        else throw error;
      }
    }
  }

  /**
   * The session has expired, so no position can be kept: others may have had the partitions, or reset their offsets.
   */
  private loseMembership(): void {
    for (const partition of this.partitions.splice(0)) partition.revoke();
    this.member.memberId = '';
    this.joinedWith = undefined;
    this.isMember = false;
  }

  private async rebalance(client: KafkaClient, coordinator: BrokerId, counts: Map<string, number>): Promise<void> {
    this.joinedWith = undefined;
    const assigned = await this.join(client, coordinator, counts);
    const assignedKeys = new Set(assigned.map(partitionKey));
    const isKept = (partition: Partition): boolean => assignedKeys.has(partitionKey(partition));
    for (const partition of this.partitions) if (!isKept(partition)) partition.revoke();
    this.partitions = this.partitions.filter(isKept);

    const keptKeys = new Set(this.partitions.map(partitionKey));
    const added = assigned.filter((partition) => !keptKeys.has(partitionKey(partition)));
    const commits = await client.committedOffsets(coordinator, this.group.name, added);
    this.partitions.push(...(await this.group.open(client, commits)));
    this.joinedWith = counts;
    this.isMember = true;
    this.cluster.logger.info({ group: this.group.name, partitions: this.partitions.length }, 'joined');
    this.group.onAssigned();
    // A new source is not ready until its start is committed, so that does not wait for the next heartbeat.
    await this.commit(client, coordinator);
  }

  /** Joins the group's next generation, and returns the partitions that this member has in it. */
  private async join(
    client: KafkaClient,
    coordinator: BrokerId,
    counts: Map<string, number>,
  ): Promise<TopicPartition[]> {
    const subscription = { topics: this.group.topics, assignor: ASSIGNOR_NAME, sessionTimeoutMs: SESSION_TIMEOUT_MS };
    const { memberId, generationId, members } = await client.joinGroup(coordinator, this.member, subscription);
    Object.assign(this.member, { memberId, generationId });
    return client.syncGroup(coordinator, this.member, assignRoundRobin(counts, members));
  }

  private async commit(client: KafkaClient, coordinator: BrokerId): Promise<void> {
    const offsets = this.partitions.flatMap((assigned) => {
      const { topic, partition, committed } = assigned;
      const offset = assigned.committable();
      const hasMoved = offset !== undefined && offset !== committed;
      return hasMoved && this.group.hasTopic(topic) ? { assigned, topic, partition, offset } : [];
    });
    if (offsets.length === 0) return;
    try {
      await client.commitOffsets(coordinator, this.member, offsets);
      for (const { assigned, offset } of offsets) assigned.committed = offset;
    } catch (error) {
      // These pass. The commit is tried again at the next heartbeat, or the new owner reads the records again.
      if (!hasCode(error, 'REBALANCE_IN_PROGRESS', 'ILLEGAL_GENERATION', 'UNKNOWN_TOPIC_OR_PARTITION')) throw error;
    }
  }

  private async sleepUnlessLeaving(ms: number): Promise<void> {
    await sleep(ms, undefined, { signal: this.leaving.signal }).catch(() => {});
  }
}
