/**
 * All that callbackd needs of a Kafka library. Apart from connecting and closing, each method is one request of Kafka's
 * protocol. Batching, routing to leaders, group membership and waiting out failures are built on top, outside this
 * folder. test/integration/kafka/client/contract.test.ts states what an implementation must do.
 *
 * - Call `connect` first, and `metadata` before any method that takes a broker's id.
 * - Calls may overlap, and each settles within a bounded time.
 * - A call rejects with a `BrokerError` if a broker refused it, and with a `ConnectionError` if none was reached.
 * - After a rejection the client may fail calls that a new one would not, so callers replace it. It stays usable after
 *   a `BrokerError` from a group's request or from `createTopics`.
 */
export interface KafkaClient {
  /** Connects and authenticates to one of the bootstrap brokers. */
  connect(): Promise<void>;
  /** Only tests that the broker can be reached at its advertised address: other methods connect as they need to. */
  connectToBroker(broker: BrokerId): Promise<void>;
  /** Closes the sockets at once. Calls in flight reject, and so do later ones. */
  close(): void;

  /**
   * Asks the cluster each time, and never creates a topic. It rejects if a named topic is missing or has a partition
   * with no leader. `'all'` lists the topics that this user may see, whatever their state.
   */
  metadata(topics: string[] | 'all'): Promise<Metadata>;
  /**
   * Returns false if they all exist already. With `validateOnly`, it rejects as it would otherwise but creates nothing.
   */
  createTopics(topics: NewTopic[], options?: { validateOnly: boolean }): Promise<boolean>;
  /** Each topic's settings, with those that it inherits from the broker. */
  describeConfigs(topics: string[]): Promise<Map<string, Record<string, string>>>;

  listOffsets(leader: BrokerId, partitions: TopicPartition[], query: OffsetQuery): Promise<PartitionOffset[]>;
  /**
   * A broker that is not a partition's leader must answer with an error for it, so that the caller notices the move.
   */
  fetch(leader: BrokerId, partitions: PartitionFetch[], options: FetchOptions): Promise<FetchResult[]>;
  /**
   * Writes one encoded record batch to each of some partitions, with `acks=all`, and does not retry. Resolves with the
   * error of each partition that did not acknowledge its batch. The other batches have been written.
   */
  produce(leader: BrokerId, topic: string, batches: Map<number, Buffer>): Promise<Map<number, Error>>;

  findCoordinator(groupId: string): Promise<BrokerId>;
  /** Resolves once the group's next generation has formed. A member with no id yet is given one. */
  joinGroup(coordinator: BrokerId, member: GroupMember, subscription: Subscription): Promise<JoinResult>;
  /** Returns this member's partitions. The leader passes every member's, by member id, and the others pass none. */
  syncGroup(coordinator: BrokerId, member: GroupMember, assignments: Assignments): Promise<TopicPartition[]>;
  heartbeat(coordinator: BrokerId, member: GroupMember): Promise<void>;
  leaveGroup(coordinator: BrokerId, member: GroupMember): Promise<void>;
  commitOffsets(coordinator: BrokerId, member: GroupMember, offsets: PartitionOffset[]): Promise<void>;
  /** A partition for which the group has committed nothing has the offset -1. */
  committedOffsets(coordinator: BrokerId, groupId: string, partitions: TopicPartition[]): Promise<PartitionOffset[]>;
}

export type BrokerId = number;

export interface TopicPartition {
  topic: string;
  partition: number;
}

export interface PartitionOffset extends TopicPartition {
  offset: number;
}

export interface Metadata {
  /** The brokers that are running. */
  brokers: BrokerId[];
  /** Each topic's partitions, in the order of their numbers. */
  topics: Map<string, PartitionMetadata[]>;
}

export interface PartitionMetadata extends TopicPartition {
  /** -1 if it has none. */
  leader: BrokerId;
  replicas: BrokerId[];
  inSyncReplicas: BrokerId[];
}

/** What is left out gets the cluster's default. */
export interface NewTopic {
  name: string;
  partitions?: number;
  replicationFactor?: number;
  config?: Record<string, string | undefined>;
}

/** With `read_committed`, a partition ends at its last stable offset, where its oldest open transaction begins. */
export type IsolationLevel = 'read_committed' | 'read_uncommitted';

export interface OffsetQuery {
  /** A time asks for the first record that is dated then or later, and gives the offset -1 if there is none. */
  at: 'earliest' | 'latest' | number;
  isolation: IsolationLevel;
}

export interface PartitionFetch extends PartitionOffset {
  /** A broker sends the first batch whole even if it is larger. */
  maxBytes: number;
}

export interface FetchOptions {
  /** How long the broker may wait for records if it has none. */
  maxWaitMs: number;
  isolation: IsolationLevel;
}

export interface FetchResult extends TopicPartition {
  /** One partition's error does not affect the others' results. */
  error?: Error;
  highWatermark: number;
  lastStableOffset: number;
  /**
   * Record batches as the broker sent them: still compressed, aborted ones included, and the last perhaps cut short.
   */
  batches: Buffer | null;
  abortedTransactions: AbortedTransaction[];
}

export interface AbortedTransaction {
  producerId: bigint;
  firstOffset: bigint;
}

export interface GroupMember {
  groupId: string;
  /** Empty until the coordinator has given it one. */
  memberId: string;
  /** -1 until it has joined. */
  generationId: number;
}

export interface Subscription {
  topics: string[];
  /** The name of the assignment strategy, on which all members must agree. */
  assignor: string;
  /** It is also how long a rebalance waits for this member. */
  sessionTimeoutMs: number;
}

export interface JoinResult extends Pick<GroupMember, 'memberId' | 'generationId'> {
  /** The ids of all members if this one is the group's leader, and otherwise none. */
  members: string[];
}

export type Assignments = Map<string, TopicPartition[]>;
