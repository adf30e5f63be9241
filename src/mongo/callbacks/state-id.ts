import { randomInt } from 'node:crypto';
import { ObjectId } from 'mongodb';

const LAST_MS = 2 ** 32 * 1000 - 1;
let counter = randomInt(2 ** 47);

/**
 * A state's `_id` is the time of its request, to the millisecond, and then a counter that starts at random.
 * So "newest first" and a span of time need no index of their own.
 */
export function newStateId(requestedAt: number): ObjectId {
  return stateIdAt(requestedAt, ++counter);
}

/** Without `count`, it sorts before every state of that millisecond. */
export function stateIdAt(time: number, count = 0): ObjectId {
  const ms = Math.min(Math.max(time, 0), LAST_MS);
  const bytes = Buffer.allocUnsafe(12);
  bytes.writeUInt32BE(Math.floor(ms / 1000));
  bytes.writeUInt16BE(ms % 1000, 4);
  bytes.writeUIntBE(count, 6, 6);
  return new ObjectId(bytes);
}

/** The reverse of `stateIdAt`. */
export function timeOf(stateId: ObjectId): number {
  const bytes = Buffer.from(stateId.id);
  return bytes.readUInt32BE(0) * 1000 + bytes.readUInt16BE(4);
}
