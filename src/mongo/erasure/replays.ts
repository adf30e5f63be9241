import { ObjectId } from 'mongodb';
import type { AcceptedCallback } from '../../domain/callback/callback.js';
import { withoutPersonalValues } from '../../domain/erasure/erasure.js';
import { MASK } from '../../domain/secrets/mask.js';
import { replaysOf } from '../replays/documents.js';
import { countShared } from '../replays/pages.js';
import type { Mongo } from '../mongo.js';

// A replay's filter may hold a reference, and its `rewriteUrl` a path that names a buyer.

const UP_TO_PATH = /^https?:\/\/[^/?#]*/i;
const MAY_BE_PERSONAL = ['filter.reference', 'filter.q', 'rewriteUrl'].map((field) => ({ [field]: { $exists: true } }));

/** Erases those values from each replay or dry run that matched one of these callbacks, or asked for its reference. */
export async function eraseFromReplays(mongo: Mongo, callbacks: AcceptedCallback[]): Promise<void> {
  const candidates = await replaysOf(mongo).distinct('_id', { $or: MAY_BE_PERSONAL, erasure: { $ne: 'done' } });
  if (candidates.length === 0) return;
  const newestFirst = callbacks
    .map(({ stateId }) => stateId)
    .sort()
    .reverse();
  const shared = await countShared(
    mongo,
    candidates,
    newestFirst.map((stateId) => new ObjectId(stateId)),
  );
  const references = callbacks.flatMap(({ accepted }) => accepted.request.reference ?? []);
  await eraseReplays(mongo, references, [...shared.keys()]);
}

/** Erases those values from the replays with these ids, and from those whose filter has one of these references. */
export async function eraseReplays(mongo: Mongo, references: string[], ids: string[] = []): Promise<void> {
  const $or = [{ _id: { $in: ids } }, { 'filter.reference': { $in: references } }, { 'filter.q': { $in: references } }];
  await replaysOf(mongo).updateMany({ $or }, { $set: { erasure: 'due' } });
  await finishReplayErasures(mongo);
}

/** A running replay still needs its `rewriteUrl`, so call this again whenever a replay has ended. */
export async function finishReplayErasures(mongo: Mongo): Promise<void> {
  for await (const { _id, status, filter, rewriteUrl } of replaysOf(mongo).find({ erasure: 'due' })) {
    const origins = rewriteUrl && { from: originOf(rewriteUrl.from), to: originOf(rewriteUrl.to) };
    const ifEnded = status === 'running' ? {} : { rewriteUrl: origins, erasure: 'done' as const };
    await replaysOf(mongo).updateOne({ _id }, { $set: { filter: withoutPersonalValues(filter), ...ifEnded } });
  }
}

/** A prefix with a credential is stored encrypted, and so has no origin to keep. */
function originOf(prefix: string): string {
  return UP_TO_PATH.exec(prefix)?.[0] ?? MASK;
}
