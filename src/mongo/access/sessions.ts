import type { Collection } from 'mongodb';
import { FORMAT } from '../callbacks/documents.js';
import { promptly } from '../driver/promptly.js';
import type { Mongo } from '../mongo.js';

/** It only shows that a console session has not ended. Who has signed in is in the session's encrypted cookie. */
interface SessionDocument {
  _id: string;
  format: number;
  activeAt: number;
  /** When the TTL index deletes it. */
  keptUntil: Date;
}

export class SessionStore {
  private readonly sessions: Collection<SessionDocument>;

  constructor(mongo: Mongo) {
    this.sessions = mongo.db.collection('sessions');
  }

  async prepare(): Promise<void> {
    await this.sessions.createIndex({ keptUntil: 1 }, { expireAfterSeconds: 0 });
  }

  async add(id: string, activeAt: number, keptUntil: number): Promise<void> {
    await promptly((options) =>
      this.sessions.insertOne({ _id: id, format: FORMAT, activeAt, keptUntil: new Date(keptUntil) }, options),
    );
  }

  /** Returns undefined if the session has been ended. */
  async activeAt(id: string): Promise<number | undefined> {
    return (await promptly((options) => this.sessions.findOne({ _id: id }, options)))?.activeAt;
  }

  async markActive(id: string, activeAt: number): Promise<void> {
    await promptly((options) => this.sessions.updateOne({ _id: id }, { $max: { activeAt } }, options));
  }

  async remove(id: string): Promise<void> {
    await promptly((options) => this.sessions.deleteOne({ _id: id }, options));
  }
}
