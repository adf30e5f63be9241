import { Problem } from '../../api/problem.js';
import type { CallbackFilter } from '../../domain/callback/filter.js';
import { replaysOf } from '../../mongo/replays/documents.js';
import type { Mongo } from '../../mongo/mongo.js';
import { matchesMoreThan } from '../../mongo/search/callbacks.js';

const MAX_CALLBACKS = 1_000_000;

/** Throws a 400 if the filter of a replay or an erasure matches too much, or names a replay that is not kept. */
export async function checkScannable(mongo: Mongo, filter: CallbackFilter): Promise<void> {
  if (filter.replay !== undefined && (await replaysOf(mongo).countDocuments({ _id: filter.replay })) === 0) {
    const detail = 'is not the id of a replay or a dry run; a dry run is kept for a day, so run it again';
    throw Problem.invalid({ field: 'filter.replay', detail });
  }
  if (await matchesMoreThan(mongo, filter, MAX_CALLBACKS)) {
    const detail = `matches more than ${MAX_CALLBACKS} callbacks; take a shorter period at a time`;
    throw Problem.invalid({ field: 'filter', detail });
  }
}
