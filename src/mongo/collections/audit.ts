import { type Collection, ObjectId } from 'mongodb';
import type { AuditEntry } from '../../domain/access/audit.js';
import type { Changes } from '../../domain/access/changes.js';
import { FORMAT } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';
import { type Page, pageFrom, type Paging, SEARCH_TIME_MS } from '../page.js';

/** A change waits for its entry, so a hung MongoDB must fail the call soon. */
const WRITE = { timeoutMS: 5000 };
const NEWEST_FIRST = { at: -1, _id: -1 } as const;
export const AUDIT_CURSOR = /^\d{1,15}-[\da-f]{24}$/;

export interface AuditFilter {
  tenant?: string;
  /** The actor's name. */
  actor?: string;
  /** A whole action, or only its noun. */
  action?: string;
  target?: string;
  /** `at` is at or after `from`, and before `to`. */
  from?: number;
  to?: number;
}

interface AuditDocument extends Omit<AuditEntry, 'id' | 'changes'> {
  _id: ObjectId;
  format: number;
  noun: string;
  /** As JSON, because the names of headers may have dots and dollar signs. */
  changes: string;
  /** When the TTL index deletes it. */
  keptUntil: Date;
}

export class AuditStore {
  private readonly entries: Collection<AuditDocument>;

  constructor(
    private readonly mongo: Mongo,
    private readonly settings: { auditRetention: number },
  ) {
    this.entries = mongo.db.collection('audit');
  }

  async prepare(): Promise<void> {
    await this.entries.createIndexes([
      { key: NEWEST_FIRST },
      ...['tenant', 'actor.name', 'noun', 'action', 'target'].map((field) => ({
        key: { [field]: 1, ...NEWEST_FIRST },
      })),
      { key: { keptUntil: 1 }, expireAfterSeconds: 0 },
    ]);
  }

  /** Returns the entry's id. */
  async add(entry: Omit<AuditEntry, 'id'>): Promise<string> {
    return (await this.addEach([entry]))[0]!;
  }

  async addEach(entries: Omit<AuditEntry, 'id'>[]): Promise<string[]> {
    const documents = entries.map(({ changes = {}, ...entry }) => {
      const [noun = ''] = entry.action.split('.');
      const keptUntil = new Date(entry.at + this.settings.auditRetention);
      return { _id: new ObjectId(), format: FORMAT, ...entry, noun, changes: JSON.stringify(changes), keptUntil };
    });
    await this.entries.insertMany(documents, WRITE);
    return documents.map(({ _id }) => _id.toHexString());
  }

  /** Keeps trying until MongoDB has it. */
  async confirm(...ids: string[]): Promise<void> {
    await this.mongo.retrying(() => this.entries.updateMany(withIds(ids), { $set: { confirmed: true } }));
  }

  /** Keeps trying until MongoDB has it. A confirmed entry is never deleted. */
  async withdraw(...ids: string[]): Promise<void> {
    await this.mongo.retrying(() => this.entries.deleteMany({ ...withIds(ids), confirmed: false }));
  }

  /** Newest first. */
  async search(filter: AuditFilter, { limit, cursor }: Paging): Promise<Page<AuditEntry>> {
    const { tenant, actor, action, target, from = 0, to = Infinity } = filter;
    const [lastAt, lastId] = cursor?.split('-') ?? [];
    const query = {
      tenant,
      target,
      'actor.name': actor,
      [action?.includes('.') ? 'action' : 'noun']: action,
      at: { $gte: from, $lt: Math.min(to, Number(lastAt ?? Infinity) + 1) },
      ...(cursor && { $nor: [{ at: Number(lastAt), _id: { $gte: new ObjectId(lastId) } }] }),
    };
    const found = await this.entries
      .find(query, { sort: NEWEST_FIRST, limit: limit + 1, maxTimeMS: SEARCH_TIME_MS })
      .map(entryOf)
      .toArray();
    return pageFrom(found, limit, ({ at, id }) => `${at}-${id}`);
  }
}

function withIds(ids: string[]): { _id: { $in: ObjectId[] } } {
  return { _id: { $in: ids.map((id) => new ObjectId(id)) } };
}

function entryOf({ _id, at, actor, action, tenant, target, changes, confirmed }: AuditDocument): AuditEntry {
  return {
    id: _id.toHexString(),
    at,
    actor,
    action,
    tenant,
    target,
    changes: JSON.parse(changes) as Changes,
    confirmed,
  };
}
