import { type Collection, MongoServerError, ObjectId } from 'mongodb';
import { type AcceptedCallback, isAccepted, isOpen, OPEN_STATUSES } from '../../domain/callback/callback.js';
import { statesOf } from '../callbacks/documents.js';
import { loadCallbacks } from '../callbacks/load.js';
import type { Mongo } from '../mongo.js';

const PAGE_SIZE = 500;
const DONE = { _id: 'format 2' };
const INDEX_NOT_FOUND = 27;

interface MigrationDocument {
  _id: string;
  /** The key of the last callback that the migration has handled. */
  after?: string;
  doneAt?: Date;
}

export const migrationsOf = (mongo: Mongo): Collection<MigrationDocument> => mongo.db.collection('migrations');

/**
 * Format 1 did not store an open callback's destination, and had no parked tickets. This calls `upgrade` with each such
 * callback, and stores the destination that it returns. It is safe to repeat, and to run while the engine does.
 */
export async function migrateFormat1(
  mongo: Mongo,
  upgrade: (callback: AcceptedCallback) => Promise<string>,
): Promise<void> {
  if (await migrationsOf(mongo).findOne(DONE)) return;
  const states = statesOf(mongo);
  const unmigrated = { status: { $in: OPEN_STATUSES }, 'state.destination': { $exists: false } };

  for (let after = new ObjectId('0'.repeat(24)); ;) {
    const options = {
      sort: { _id: 1 },
      limit: PAGE_SIZE,
      projection: { key: 1 },
      hint: { status: 1, _id: 1 },
    } as const;
    const page = await states.find({ ...unmigrated, _id: { $gt: after } }, options).toArray();
    if (page.length === 0) break;
    after = page.at(-1)!._id;

    const loaded = await loadCallbacks(
      mongo,
      page.map(({ key }) => key),
    );
    const callbacks = [...loaded.values()].filter(isAccepted).filter(({ state }) => isOpen(state));
    const operations = callbacks.map(async (callback) => {
      const filter = { _id: new ObjectId(callback.stateId), 'state.version': callback.state.version };
      const update = { $set: { 'state.destination': await upgrade(callback) }, $unset: { pausedAs: true as const } };
      return { updateOne: { filter, update } };
    });
    if (operations.length > 0) await states.bulkWrite(await Promise.all(operations), { ordered: false });
  }

  for (const name of ['pausedAs_1__id_1', 'reference_1__id_1']) await dropIndex(mongo, name);
  await migrationsOf(mongo).updateOne(DONE, { $currentDate: { doneAt: true } }, { upsert: true });
}

/** Drops an index of `states`, if it is there. */
export async function dropIndex(mongo: Mongo, name: string): Promise<void> {
  await statesOf(mongo)
    .dropIndex(name)
    .catch((error: unknown) => {
      if (!(error instanceof MongoServerError) || error.code !== INDEX_NOT_FOUND) throw error;
    });
}
