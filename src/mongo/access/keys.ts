import { type Collection, ObjectId } from 'mongodb';
import type { StoredKey } from '../../domain/access/stored-key.js';
import { FORMAT } from '../callbacks/documents.js';
import { promptly } from '../driver/promptly.js';
import type { Mongo } from '../mongo.js';

interface KeyDocument extends Omit<StoredKey, 'id'> {
  _id: string;
  format: number;
}

export const newKeyId = (): string => `key_${new ObjectId().toHexString()}`;

export class KeyStore {
  private readonly keys: Collection<KeyDocument>;

  constructor(mongo: Mongo) {
    this.keys = mongo.db.collection('keys');
  }

  /** Newest first. */
  async all(): Promise<StoredKey[]> {
    const documents = await promptly((options) =>
      this.keys.find({}, { sort: { _id: -1 }, projection: { format: 0 }, ...options }).toArray(),
    );
    return documents.map(({ _id, ...key }) => ({ id: _id, ...key }));
  }

  async add({ id, ...key }: StoredKey): Promise<void> {
    await promptly((options) => this.keys.insertOne({ _id: id, format: FORMAT, ...key }, options));
  }

  /** Returns false if there is no such key. */
  async remove(id: string): Promise<boolean> {
    return (await promptly((options) => this.keys.deleteOne({ _id: id }, options))).deletedCount > 0;
  }

  async markUsed(id: string, lastUsedAt: number): Promise<void> {
    await promptly((options) => this.keys.updateOne({ _id: id }, { $max: { lastUsedAt } }, options));
  }
}
