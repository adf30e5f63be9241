import kafkajs, { type Admin, type TopicOffsets } from 'kafkajs';
import type { Settings } from '../../../config/settings.js';
import { withTimeout } from '../../../runtime/with-timeout.js';
import type {
  Assignments,
  BrokerId,
  FetchOptions,
  FetchResult,
  GroupMember,
  JoinResult,
  KafkaClient,
  Metadata,
  NewTopic,
  OffsetQuery,
  PartitionFetch,
  PartitionOffset,
  Subscription,
  TopicPartition,
} from '../client.js';
import { Connections, REQUEST_TIMEOUT_MS } from './connections.js';
import { translateError } from './errors.js';
import { ISOLATION_LEVEL, sendFetch } from './fetch.js';
import { clusterOf, type InternalBroker, type InternalCluster } from './internals.js';
import { sendProduce } from './produce.js';

/** A last resort, well beyond kafkajs's own time-outs, so that no loop waits for ever on a call that never settles. */
const CALL_TIMEOUT_MS = 4 * REQUEST_TIMEOUT_MS;
const CREATE_TOPICS_TIMEOUT_MS = 8000;
/** The special timestamps of a ListOffsets request. */
const TIMESTAMP = { earliest: -2, latest: -1 };
const GROUP_COORDINATOR = 0;
const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;
const CONSUMER_PROTOCOL = { version: 0, userData: Buffer.alloc(0) };

/** `KafkaClient` on kafkajs's protocol layer. Its producer and its consumer are not used. */
export class KafkaJsClient implements KafkaClient {
  private readonly connections: Connections;
  private readonly cluster: InternalCluster;
  /** It has connections of its own, and few clients need it. */
  private admin?: Promise<Admin>;

  constructor(settings: Settings) {
    this.connections = new Connections(settings);
    this.cluster = clusterOf(this.connections.kafka);
  }

  connect(): Promise<void> {
    return guarded(this.cluster.connect());
  }

  connectToBroker(broker: BrokerId): Promise<void> {
    return this.withBroker(broker, async () => {});
  }

  close(): void {
    this.connections.close();
  }

  async metadata(topics: string[] | 'all'): Promise<Metadata> {
    const { brokerPool } = this.cluster;
    await guarded(topics === 'all' ? brokerPool.refreshMetadata([]) : this.refreshMetadata(topics));
    const { brokers, topicMetadata } = brokerPool.metadata!;
    const metadata: Metadata = { brokers: brokers.map(({ nodeId }) => nodeId), topics: new Map() };
    for (const { topic, partitionMetadata } of topicMetadata) {
      if (topics !== 'all' && !topics.includes(topic)) continue;
      const partitions = partitionMetadata.map(({ partitionId: partition, leader, replicas, isr }) => {
        return { topic, partition, leader, replicas, inSyncReplicas: isr };
      });
      partitions.sort((a, b) => a.partition - b.partition);
      metadata.topics.set(topic, partitions);
    }
    return metadata;
  }

  createTopics(topics: NewTopic[], options?: { validateOnly: boolean }): Promise<boolean> {
    return this.withAdmin((admin) =>
      admin.createTopics({
        topics: topics.map(({ name, partitions, replicationFactor, config = {} }) => ({
          topic: name,
          numPartitions: partitions,
          replicationFactor,
          configEntries: Object.entries(config).flatMap(([name, value]) =>
            value === undefined ? [] : { name, value },
          ),
        })),
        validateOnly: options?.validateOnly,
        waitForLeaders: false,
        timeout: CREATE_TOPICS_TIMEOUT_MS,
      }),
    );
  }

  async describeConfigs(topics: string[]): Promise<Map<string, Record<string, string>>> {
    const resources = topics.map((name) => ({ type: kafkajs.ConfigResourceTypes.TOPIC, name }));
    const response = await this.withAdmin((admin) => admin.describeConfigs({ resources, includeSynonyms: false }));
    return new Map(
      response.resources.map(({ resourceName, configEntries }) => [
        resourceName,
        Object.fromEntries(configEntries.map(({ configName, configValue }) => [configName, configValue])),
      ]),
    );
  }

  async listOffsets(leader: BrokerId, partitions: TopicPartition[], query: OffsetQuery): Promise<PartitionOffset[]> {
    const timestamp = typeof query.at === 'number' ? query.at : TIMESTAMP[query.at];
    const request = {
      isolationLevel: ISOLATION_LEVEL[query.isolation],
      topics: nestByTopic(partitions, ({ partition }) => ({ partition, timestamp })),
    };
    const { responses } = await this.withBroker(leader, (broker) => broker.listOffsets(request));
    return flattenOffsets(responses);
  }

  fetch(leader: BrokerId, partitions: PartitionFetch[], options: FetchOptions): Promise<FetchResult[]> {
    return this.withBroker(leader, (broker) => sendFetch(broker, partitions, options));
  }

  produce(leader: BrokerId, topic: string, batches: Map<number, Buffer>): Promise<Map<number, Error>> {
    return this.withBroker(leader, (broker) => sendProduce(broker, topic, batches));
  }

  /** kafkajs's own look-up may ask a broker that is down, and hides why it was refused. */
  async findCoordinator(groupId: string): Promise<BrokerId> {
    const request = { groupId, coordinatorType: GROUP_COORDINATOR };
    const anyBroker = this.cluster.brokerPool.findConnectedBroker();
    const { coordinator } = await guarded(anyBroker.then((broker) => broker.findGroupCoordinator(request)));
    return coordinator.nodeId;
  }

  async joinGroup(coordinator: BrokerId, member: GroupMember, subscription: Subscription): Promise<JoinResult> {
    const { topics, assignor, sessionTimeoutMs } = subscription;
    const { generationId, leaderId, memberId, members } = await this.withBroker(coordinator, (broker) =>
      broker.joinGroup({
        ...member,
        sessionTimeout: sessionTimeoutMs,
        rebalanceTimeout: sessionTimeoutMs,
        groupProtocols: [{ name: assignor, metadata: MemberMetadata.encode({ ...CONSUMER_PROTOCOL, topics }) }],
      }),
    );
    return { memberId, generationId, members: memberId === leaderId ? members.map((each) => each.memberId) : [] };
  }

  async syncGroup(coordinator: BrokerId, member: GroupMember, assignments: Assignments): Promise<TopicPartition[]> {
    const groupAssignment = Array.from(assignments, ([memberId, assigned]) => {
      const topics = nestByTopic(assigned, ({ partition }) => partition);
      const assignment = Object.fromEntries(topics.map(({ topic, partitions }) => [topic, partitions]));
      return { memberId, memberAssignment: MemberAssignment.encode({ ...CONSUMER_PROTOCOL, assignment }) };
    });
    const response = await this.withBroker(coordinator, (broker) => broker.syncGroup({ ...member, groupAssignment }));
    const own = MemberAssignment.decode(response.memberAssignment)?.assignment ?? {};
    return Object.entries(own).flatMap(([topic, partitions]) => partitions.map((partition) => ({ topic, partition })));
  }

  async heartbeat(coordinator: BrokerId, member: GroupMember): Promise<void> {
    const request = { ...member, groupGenerationId: member.generationId };
    await this.withBroker(coordinator, (broker) => broker.heartbeat(request));
  }

  async leaveGroup(coordinator: BrokerId, member: GroupMember): Promise<void> {
    await this.withBroker(coordinator, (broker) => broker.leaveGroup(member));
  }

  async commitOffsets(coordinator: BrokerId, member: GroupMember, offsets: PartitionOffset[]): Promise<void> {
    const topics = nestByTopic(offsets, ({ partition, offset }) => ({ partition, offset: String(offset) }));
    const request = { ...member, groupGenerationId: member.generationId, topics };
    await this.withBroker(coordinator, (broker) => broker.offsetCommit(request));
  }

  async committedOffsets(
    coordinator: BrokerId,
    groupId: string,
    partitions: TopicPartition[],
  ): Promise<PartitionOffset[]> {
    // For an empty list, kafkajs would ask for all of the group's offsets.
    if (partitions.length === 0) return [];
    const topics = nestByTopic(partitions, ({ partition }) => ({ partition })) as TopicOffsets[];
    const { responses } = await this.withBroker(coordinator, (broker) => broker.offsetFetch({ groupId, topics }));
    return flattenOffsets(responses);
  }

  /**
   * kafkajs asks for every topic that has ever been added to its targets. Adding a new one refreshes the metadata by
   * itself, though it may share a request in flight that does not name the topic yet.
   */
  private async refreshMetadata(topics: string[]): Promise<void> {
    const { cluster } = this;
    const before = cluster.brokerPool.metadata;
    await cluster.addMultipleTargetTopics(topics);
    const isRefreshed = cluster.brokerPool.metadata !== before;
    if (isRefreshed && topics.every((topic) => cluster.findTopicPartitionMetadata(topic).length > 0)) return;
    await cluster.refreshMetadata();
  }

  private withBroker<T>(id: BrokerId, call: (broker: InternalBroker) => Promise<T>): Promise<T> {
    return guarded(this.cluster.findBroker({ nodeId: String(id) }).then(call));
  }

  private withAdmin<T>(call: (admin: Admin) => Promise<T>): Promise<T> {
    if (!this.admin) {
      const admin = this.connections.kafka.admin();
      this.admin = admin.connect().then(() => admin);
    }
    return guarded(this.admin.then(call));
  }
}

/** Every call to kafkajs goes through this, so that it ends in time and none of kafkajs's errors leaves this folder. */
function guarded<T>(call: Promise<T>): Promise<T> {
  return withTimeout(CALL_TIMEOUT_MS, call).catch((error: unknown) => {
    throw translateError(error);
  });
}

/** Kafka's requests list each topic once, with its partitions under it. */
function nestByTopic<Item extends TopicPartition, Entry>(
  items: Item[],
  entryOf: (item: Item) => Entry,
): { topic: string; partitions: Entry[] }[] {
  return Array.from(new Set(items.map(({ topic }) => topic)), (topic) => ({
    topic,
    partitions: items.filter((item) => item.topic === topic).map(entryOf),
  }));
}

function flattenOffsets(topics: TopicOffsets[]): PartitionOffset[] {
  return topics.flatMap(({ topic, partitions }) =>
    partitions.map(({ partition, offset }) => ({ topic, partition, offset: Number(offset) })),
  );
}
