import { type Collection, ObjectId } from 'mongodb';
import type { AuditEntry } from '../../domain/access/audit.js';
import type { Changes } from '../../domain/access/changes.js';
import { FORMAT } from '../callbacks/documents.js';
import { insertNew } from '../driver/insert-new.js';
import { promptly } from '../driver/promptly.js';
import type { Mongo } from '../mongo.js';
import { type Page, pageFrom, type Paging, SEARCH_TIME_MS } from '../page.js';

const NEWEST_FIRST = { at: -1, _id: -1 } as const;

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

export type NewAuditEntry = Omit<AuditEntry, 'id' | 'confirmed'>;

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

  /** Adds an unconfirmed entry, and returns its id. */
  async add(entry: NewAuditEntry): Promise<string> {
    return (await this.addEach([entry]))[0]!;
  }

  async addEach(entries: NewAuditEntry[]): Promise<string[]> {
    const documents = entries.map((entry) => this.documentOf(entry));
    const ids = documents.map(({ _id }) => _id.toHexString());
    await promptly((options) => this.entries.insertMany(documents, options)).catch((error: unknown) => {
      // The write may have been made even so, and the changes now won't be.
      this.withdraw(...ids).catch(() => {});
      throw error;
    });
    return ids;
  }

  /** Like `add`, but keeps trying until MongoDB has it. */
  async addWhenPossible(entry: NewAuditEntry): Promise<string> {
    const document = this.documentOf(entry);
    await this.mongo.retrying(() => insertNew(this.entries, [document]));
    return document._id.toHexString();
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

  private documentOf({ changes = {}, ...entry }: NewAuditEntry): AuditDocument {
    const [noun = ''] = entry.action.split('.');
    const keptUntil = new Date(entry.at + this.settings.auditRetention);
    return {
      _id: new ObjectId(),
      format: FORMAT,
      ...entry,
      noun,
      changes: JSON.stringify(changes),
      confirmed: false,
      keptUntil,
    };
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
