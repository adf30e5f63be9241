import type { Collection } from 'mongodb';
import type { PortalSession } from '../../domain/access/portal-session.js';
import { FORMAT } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';

interface SessionDocument extends Omit<PortalSession, 'id'> {
  _id: string;
  format: number;
  /** When the TTL index deletes it. */
  keptUntil: Date;
}

/** A session that is revoked is deleted. */
export class PortalSessionStore {
  private readonly sessions: Collection<SessionDocument>;

  constructor(mongo: Mongo) {
    this.sessions = mongo.db.collection('portalSessions');
  }

  async prepare(): Promise<void> {
    await this.sessions.createIndexes([{ key: { tenant: 1 } }, { key: { keptUntil: 1 }, expireAfterSeconds: 0 }]);
  }

  async add({ id, ...session }: PortalSession): Promise<void> {
    await this.sessions.insertOne({ _id: id, format: FORMAT, ...session, keptUntil: new Date(session.expiresAt) });
  }

  async get(id: string): Promise<PortalSession | undefined> {
    const document = await this.sessions.findOne({ _id: id });
    return document ? { ...document, id } : undefined;
  }

  /** With no `id`, it deletes all of the tenant's. Returns false if there was none. */
  async revoke(tenant: string, id?: string): Promise<boolean> {
    return (await this.sessions.deleteMany({ tenant, _id: id })).deletedCount > 0;
  }
}
