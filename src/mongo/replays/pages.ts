import type { Collection, ObjectId } from 'mongodb';
import type { ReplayMember } from '../../domain/replay/replay.js';
import type { Mongo } from '../mongo.js';

export const REPLAY_PAGE_SIZE = 1000;

/**
 * Up to a thousand of the callbacks that a replay or a dry run matched. Pages, and the callbacks in each, are ordered
 * newest first.
 */
export interface ReplayPageDocument {
  replay: string;
  number: number;
  format: number;
  /** What the runner needs. A dry run has none, and a replay's are removed when it ends. */
  members?: ReplayMember[];
  /** The callbacks' `_id` in `states`, and the first and last of those. A page of format 1 has none. */
  stateIds?: ObjectId[];
  newest?: ObjectId;
  oldest?: ObjectId;
  keptUntil: Date;
}

export const replayPagesOf = (mongo: Mongo): Collection<ReplayPageDocument> => mongo.db.collection('replayPages');

/** Yields the state ids of a replay's callbacks a page at a time, from the page that has the first one below `before`. */
export async function* stateIdsOfReplay(mongo: Mongo, replay: string, before?: ObjectId): AsyncGenerator<ObjectId[]> {
  for (;;) {
    const page = await replayPagesOf(mongo).findOne(
      { replay, oldest: before ? { $lt: before } : { $exists: true } },
      { sort: { oldest: -1 }, projection: { stateIds: 1, oldest: 1 } },
    );
    if (!page) return;
    yield page.stateIds!;
    before = page.oldest;
  }
}

/** For each of these replays, how many of the callbacks it matched. `stateIds` must be ordered newest first. */
export async function countShared(mongo: Mongo, replays: string[], stateIds: ObjectId[]): Promise<Map<string, number>> {
  const shared = new Map<string, number>();
  if (replays.length === 0 || stateIds.length === 0) return shared;
  const pages = replayPagesOf(mongo).aggregate<{ replay: string; count: number }>([
    { $match: { replay: { $in: replays }, oldest: { $lte: stateIds[0] }, newest: { $gte: stateIds.at(-1) } } },
    { $project: { replay: 1, count: { $size: { $setIntersection: ['$stateIds', stateIds] } } } },
  ]);
  for await (const { replay, count } of pages) if (count > 0) shared.set(replay, (shared.get(replay) ?? 0) + count);
  return shared;
}
