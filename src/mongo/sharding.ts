import type { Db } from 'mongodb';
import type { Finding } from '../runtime/finding.js';
import { requestsOf, statesOf } from './callbacks/documents.js';
import { lanesOf } from './collections/lanes.js';
import type { Mongo } from './mongo.js';

/** Every load and save goes by `_id`. It is hashed, as the ids in `states` grow with time and would fill one shard. */
const SHARD_KEY = { _id: 'hashed' } as const;
const CHECK = 'MongoDB sharding';

/** The shard key of each of the database's collections that is sharded. */
type ShardKeys = Record<string, Record<string, unknown>>;

export interface Sharded {
  collection: string;
  /** False if it was sharded already. */
  changed: boolean;
}

/** The collections whose size or load grows with the number of callbacks. All others must stay on one shard. */
const shardable = (mongo: Mongo): string[] =>
  [requestsOf(mongo), statesOf(mongo), lanesOf(mongo)].map(({ collectionName }) => collectionName);

/** Shards the collections that are not sharded yet. It is safe to repeat, and to run while the service does. */
export async function shardCollections(mongo: Mongo): Promise<Sharded[]> {
  const { db } = mongo;
  const before = await shardKeys(db);
  // Before MongoDB 6.0, a database had to be enabled first.
  await db.admin().command({ enableSharding: db.databaseName });
  const results: Sharded[] = [];
  for (const collection of shardable(mongo)) {
    await db.collection(collection).createIndex(SHARD_KEY);
    await db.admin().command({ shardCollection: `${db.databaseName}.${collection}`, key: SHARD_KEY });
    results.push({ collection, changed: !(collection in before) });
  }
  return results;
}

/** For `callbackd doctor`, on a sharded cluster. */
export async function inspectSharding(mongo: Mongo): Promise<Finding> {
  try {
    return checkSharding(await shardKeys(mongo.db), shardable(mongo));
  } catch (error) {
    const detail = `the shard keys can't be read: ${(error as Error).message}`;
    return { check: CHECK, status: 'warn', detail, fix: 'run doctor as a user who may read the database "config"' };
  }
}

export function checkSharding(keys: ShardKeys, expected: string[]): Finding {
  const check = CHECK;
  const others = Object.keys(keys).filter((name) => !expected.includes(name));
  if (others.length > 0) {
    const detail = `${others.join(', ')} must not be sharded`;
    return { check, status: 'fail', detail, fix: 'run unshardCollection on each' };
  }
  const wrong = expected.filter((name) => keys[name] && JSON.stringify(keys[name]) !== JSON.stringify(SHARD_KEY));
  if (wrong.length > 0) {
    const detail = `the shard key of ${wrong.join(', ')} is not a hashed _id, so ids may repeat and saves may fail`;
    return { check, status: 'fail', detail, fix: 'run reshardCollection on each, with the key {_id: "hashed"}' };
  }
  const missing = expected.filter((name) => !keys[name]);
  if (missing.length > 0) {
    const detail = `${missing.join(', ')} not sharded, so one shard does all their work`;
    return { check, status: 'warn', detail, fix: 'run `callbackd shard`' };
  }
  return { check, status: 'ok', detail: `${expected.join(', ')} sharded on a hashed _id` };
}

async function shardKeys(db: Db): Promise<ShardKeys> {
  const prefix = `${db.databaseName}.`;
  // "/" is the character after ".". A collection that was only moved to another shard is listed as unsplittable.
  const filter = {
    _id: { $gt: prefix, $lt: `${db.databaseName}/` },
    unsplittable: { $ne: true },
    dropped: { $ne: true },
  };
  const found = await db.client
    .db('config')
    .collection<{ _id: string; key: ShardKeys[string] }>('collections')
    .find(filter)
    .toArray();
  return Object.fromEntries(found.map(({ _id, key }) => [_id.slice(prefix.length), key]));
}
