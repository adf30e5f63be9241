import type { Collection } from 'mongodb';
import type { GlobalPause } from '../../domain/ports.js';
import { FORMAT } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';

const ONLY = { _id: 'all' };

/** The collection has one document while everything is paused, and is otherwise empty. */
export class PauseStore {
  private readonly pause: Collection<GlobalPause & { _id: string; format: number }>;

  constructor(mongo: Mongo) {
    this.pause = mongo.db.collection('pause');
  }

  async load(): Promise<GlobalPause | undefined> {
    const found = await this.pause.findOne(ONLY);
    return found ? { since: found.since, by: found.by } : undefined;
  }

  /** Returns false if there is a pause already, which stays as it is. */
  async begin(pause: GlobalPause): Promise<boolean> {
    const update = { $setOnInsert: { ...pause, format: FORMAT } };
    return (await this.pause.updateOne(ONLY, update, { upsert: true })).upsertedCount > 0;
  }

  /** Ends this very pause. Returns false if it has ended already. */
  async end({ since }: GlobalPause): Promise<boolean> {
    return (await this.pause.deleteOne({ ...ONLY, since })).deletedCount > 0;
  }
}
