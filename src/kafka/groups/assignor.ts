import kafkajs, { type Assignment, type TopicOffsets } from 'kafkajs';
import type { Coordinator, Member } from '../client/coordinator.js';

/** How long the partitions of a killed instance go unread. Brokers allow no less than 6 s. */
const SESSION_MS = 8000;
const ASSIGNOR = 'roundrobin';
const { MemberAssignment, MemberMetadata } = kafkajs.AssignerProtocol;

/** Joins the group's next generation, which it notes in `member`, and returns this member's partitions. */
export async function join(coordinator: Coordinator, member: Member, counts: Map<string, number>): Promise<Assignment> {
  const metadata = MemberMetadata.encode({ version: 0, topics: [...counts.keys()], userData: Buffer.alloc(0) });
  const { generationId, leaderId, memberId, members } = await coordinator.joinGroup({
    ...member,
    sessionTimeout: SESSION_MS,
    rebalanceTimeout: SESSION_MS,
    groupProtocols: [{ name: ASSIGNOR, metadata }],
  });
  Object.assign(member, { memberId, groupGenerationId: generationId });

  const ids = memberId === leaderId ? members.map((each) => each.memberId) : [];
  const groupAssignment = [...shareOut(counts, ids)].map(([memberId, assignment]) => ({
    memberId,
    memberAssignment: MemberAssignment.encode({ version: 0, assignment, userData: Buffer.alloc(0) }),
  }));
  const { memberAssignment } = await coordinator.syncGroup({ ...member, generationId, groupAssignment });
  return MemberAssignment.decode(memberAssignment)?.assignment ?? {};
}

/** Deals the partitions of all topics round like cards. */
export function shareOut(counts: Map<string, number>, memberIds: string[]): Map<string, Assignment> {
  const hands = memberIds.toSorted().map((id): [string, Assignment] => [id, {}]);
  let dealt = 0;
  for (const [topic, count] of hands.length > 0 ? counts : []) {
    for (let partition = 0; partition < count; partition++) {
      (hands[dealt++ % hands.length]![1][topic] ??= []).push(partition);
    }
  }
  return new Map(hands);
}

export function byTopic(offsets: { topic: string; partition: number; offset?: number }[]): TopicOffsets[] {
  return [...new Set(offsets.map(({ topic }) => topic))].map((topic) => ({
    topic,
    partitions: offsets
      .filter((each) => each.topic === topic)
      .map(({ partition, offset }) => ({ partition, offset: String(offset) })),
  }));
}
