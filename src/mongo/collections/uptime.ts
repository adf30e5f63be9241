import type { Collection } from 'mongodb';
import type { Uptime } from '../../domain/destination/uptime.js';
import type { UptimeStore } from '../../domain/ports.js';
import { FORMAT } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';

const ONLY = { _id: 'service' };

export class MongoUptime implements UptimeStore {
  private readonly uptime: Collection<Uptime & { _id: string; format: number }>;

  constructor(private readonly mongo: Mongo) {
    this.uptime = mongo.db.collection('uptime');
  }

  async load(): Promise<Uptime | undefined> {
    const found = await this.mongo.retrying(() => this.uptime.findOne(ONLY));
    return found ? { seenAt: found.seenAt, gaps: found.gaps } : undefined;
  }

  async save(uptime: Uptime): Promise<void> {
    await this.mongo.retrying(() => this.uptime.replaceOne(ONLY, { ...uptime, format: FORMAT }, { upsert: true }));
  }
}
