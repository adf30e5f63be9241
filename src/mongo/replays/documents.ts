import type { Collection } from 'mongodb';
import type { Replay } from '../../domain/replay/replay.js';
import type { Mongo } from '../mongo.js';

export interface ReplayDocument extends Omit<Replay, 'id'> {
  _id: string;
  format: number;
  keptUntil?: Date;
  /** Set once one of its callbacks has been erased. While it is `due`, the replay may still hold personal data. */
  erasure?: 'due' | 'done';
}

export const replaysOf = (mongo: Mongo): Collection<ReplayDocument> => mongo.db.collection('replays');
