import type { Collection } from 'mongodb';
import type { WatermarkStore } from '../../domain/ports.js';
import type { Watermark } from '../../domain/scheduling/watermark.js';
import { FORMAT } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';

/** By then the partitions of an instance that has died have new owners, with later watermarks. */
const KEPT_SECONDS = 60;

interface WatermarkDocument {
  /** The worker. */
  _id: string;
  format: number;
  watermarks: Watermark[];
  publishedAt: Date;
}

export class MongoWatermarks implements WatermarkStore {
  private readonly documents: Collection<WatermarkDocument>;

  constructor(
    private readonly mongo: Mongo,
    private readonly worker: string,
  ) {
    // A watermark covers only saves that a majority has acknowledged, so losing it in a fail-over does no harm.
    this.documents = mongo.db.collection('watermarks', { writeConcern: { w: 1 }, readConcern: { level: 'local' } });
  }

  async prepare(): Promise<void> {
    await this.documents.createIndex({ publishedAt: 1 }, { expireAfterSeconds: KEPT_SECONDS });
  }

  async publish(watermarks: Watermark[]): Promise<void> {
    const update = { $set: { format: FORMAT, watermarks }, $currentDate: { publishedAt: true } } as const;
    await this.mongo.retrying(() => this.documents.updateOne({ _id: this.worker }, update, { upsert: true }));
  }

  async load(): Promise<Watermark[]> {
    const found = await this.mongo.retrying(() => this.documents.find().toArray());
    return found.flatMap(({ watermarks }) => watermarks);
  }
}
