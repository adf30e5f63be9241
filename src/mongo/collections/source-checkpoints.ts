import type { Collection } from 'mongodb';
import type { Checkpoint, Checkpoints } from '../../contract/sources/checkpoint.js';
import type { Source } from '../../contract/sources/source.js';
import { FORMAT } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';

interface CheckpointDocument extends Checkpoint {
  _id: string;
  format: number;
}

/** A source that is given another topic is a new one. */
const idOf = ({ name, topic }: Source): string => `${name}/${topic}`;

export class MongoCheckpoints implements Checkpoints {
  private readonly checkpoints: Collection<CheckpointDocument>;

  constructor(private readonly mongo: Mongo) {
    this.checkpoints = mongo.db.collection('sources');
  }

  async load(source: Source): Promise<Checkpoint | undefined> {
    return (await this.mongo.retrying(() => this.checkpoints.findOne({ _id: idOf(source) }))) ?? undefined;
  }

  async begin(source: Source, checkpoint: Checkpoint): Promise<void> {
    const update = { $setOnInsert: { format: FORMAT, ...checkpoint } };
    await this.mongo.retrying(() => this.checkpoints.updateOne({ _id: idOf(source) }, update, { upsert: true }));
  }

  async advance(source: Source, { since, partitions }: Checkpoint): Promise<void> {
    const update = { $max: { since }, $set: { format: FORMAT, partitions } };
    await this.mongo.retrying(() => this.checkpoints.updateOne({ _id: idOf(source) }, update, { upsert: true }));
  }
}
