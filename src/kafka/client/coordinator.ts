import type { Broker } from 'kafkajs';
import type { Brokers } from './client.js';

export interface Member {
  groupId: string;
  /** Empty until the coordinator has given one. */
  memberId: string;
  groupGenerationId: number;
}

interface Joined {
  generationId: number;
  leaderId: string;
  memberId: string;
  members: { memberId: string }[];
}

/** kafkajs has these calls, though its types leave them out. */
export interface Coordinator extends Broker {
  findGroupCoordinator(request: object): Promise<{ coordinator: { nodeId: number } }>;
  joinGroup(request: object): Promise<Joined>;
  syncGroup(request: object): Promise<{ memberAssignment: Buffer }>;
  heartbeat(member: Member): Promise<unknown>;
  leaveGroup(member: Member): Promise<unknown>;
}

const GROUP = 0;

export function anyBroker(brokers: Brokers): Promise<Coordinator> {
  return (
    brokers as unknown as { brokerPool: { findConnectedBroker(): Promise<Coordinator> } }
  ).brokerPool.findConnectedBroker();
}

/** kafkajs's own look-up may ask a broker that is down, and hides why it was refused. */
export async function coordinatorOf(brokers: Brokers, groupId: string): Promise<Coordinator> {
  const { coordinator } = await (await anyBroker(brokers)).findGroupCoordinator({ groupId, coordinatorType: GROUP });
  return (await brokers.findBroker({ nodeId: String(coordinator.nodeId) })) as Coordinator;
}
