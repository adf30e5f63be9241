// The parts of kafkajs that it does not export or leaves out of its types. Its version is pinned for their sake.
import { createRequire } from 'node:module';
import kafkajs, { type Broker, type Cluster, type Kafka, type PartitionMetadata, type TopicOffsets } from 'kafkajs';

const require = createRequire(import.meta.url);

export function requireInternal<T>(path: string): T {
  return require(`kafkajs/src/${path}`) as T;
}

export interface Decoder {
  forward(bytes: number): void;
  readInt16(): number;
  readInt32(): number;
  readInt64(): bigint;
  readString(): string;
  readBytes(): Buffer | null;
  readArray<T>(read: () => T): T[];
}

export const Decoder = requireInternal<new (bytes: Buffer) => Decoder>('protocol/decoder');

export interface Encoder {
  readonly buffer: Buffer;
  writeInt8(value: number): this;
  writeInt16(value: number): this;
  writeInt32(value: number): this;
  writeInt64(value: number): this;
  writeString(value: string | null): this;
  writeBytes(value: Buffer): this;
}

export const Encoder = requireInternal<new (expectedBytes: number) => Encoder>('protocol/encoder');

interface JoinResponse {
  generationId: number;
  leaderId: string;
  memberId: string;
  members: { memberId: string }[];
}

export interface InternalBroker extends Broker {
  listOffsets(request: object): Promise<{ responses: TopicOffsets[] }>;
  findGroupCoordinator(request: object): Promise<{ coordinator: { nodeId: number } }>;
  joinGroup(request: object): Promise<JoinResponse>;
  syncGroup(request: object): Promise<{ memberAssignment: Buffer }>;
  heartbeat(request: object): Promise<unknown>;
  leaveGroup(request: object): Promise<unknown>;
  connectionPool: {
    /** Sends a request that the caller encodes. `response` has the functions that decode and parse the answer. */
    send<Answer>(exchange: { request: object; response: object }): Promise<Answer>;
  };
}

export interface InternalCluster extends Cluster {
  findBroker(node: { nodeId: string }): Promise<InternalBroker>;
  brokerPool: {
    /** The latest response. Each refresh replaces the object. */
    metadata: {
      brokers: { nodeId: number }[];
      topicMetadata: { topic: string; partitionMetadata: PartitionMetadata[] }[];
    } | null;
    /** With no topics, it asks for all. */
    refreshMetadata(topics: string[]): Promise<void>;
    findConnectedBroker(): Promise<InternalBroker>;
  };
}

/**
 * The layer under kafkajs's consumer, which keeps the metadata and the connections. kafkajs hands it only to a
 * partition assigner, so this makes a consumer that is never started.
 */
export function clusterOf(kafka: Kafka): InternalCluster {
  let cluster!: Cluster;
  kafka.consumer({
    groupId: 'never-joined',
    allowAutoTopicCreation: false,
    partitionAssigners: [
      (context) => {
        cluster = context.cluster;
        return kafkajs.PartitionAssigners.roundRobin(context);
      },
    ],
  });
  return cluster as InternalCluster;
}
