import { type Collection, MongoServerError, ObjectId } from 'mongodb';
import type { Erasure } from '../../domain/erasure/erasure.js';
import { DAY } from '../../domain/text/duration.js';
import { FORMAT } from '../callbacks/documents.js';
import { DUPLICATE_KEY } from '../driver/errors.js';
import type { Mongo } from '../mongo.js';
import { type Page, pageFrom, type Paging } from '../page.js';

/** An erasure that was never stored, because of a crash, leaves pages behind. They are deleted after this long. */
const ORPHAN_PAGES_KEPT_MS = DAY;

export interface StoredErasure extends Erasure {
  /** Digests of the call's `Idempotency-Key`, and of that key together with the whole filter. */
  keyHash?: string;
  callHash?: string;
}

interface ErasureDocument extends Omit<StoredErasure, 'id'> {
  _id: string;
  format: number;
  keptUntil?: Date;
}

export interface ErasureMember {
  key: string;
  /** Tells the callback from a later one with the same id. */
  stateId: string;
}

/** Some of the callbacks that an erasure has yet to erase. The page is deleted once it has none left. */
export interface ErasurePage {
  _id: ObjectId;
  erasure: string;
  members: ErasureMember[];
  /** When to look at them next. It is 0 until they have been looked at once, and from then on all of them were open. */
  dueAt: number;
}

export const newErasureId = (): string => `ers_${new ObjectId().toHexString()}`;

export class ErasureStore {
  private readonly erasures: Collection<ErasureDocument>;
  private readonly pages: Collection<Omit<ErasurePage, '_id'> & { format: number; size: number; addedAt: number }>;

  constructor(
    mongo: Mongo,
    private readonly settings: { auditRetention: number },
  ) {
    this.erasures = mongo.db.collection('erasures');
    this.pages = mongo.db.collection('erasurePages');
  }

  async prepare(): Promise<void> {
    await this.erasures.createIndexes([
      { key: { status: 1 } },
      { key: { keyHash: 1 }, unique: true, sparse: true },
      { key: { keptUntil: 1 }, expireAfterSeconds: 0 },
    ]);
    // With `size` in the index, the progress is counted without reading a page.
    await this.pages.createIndex({ erasure: 1, dueAt: 1, size: 1 });
  }

  async addPage(erasure: string, members: ErasureMember[]): Promise<void> {
    const size = members.length;
    await this.pages.insertOne({ format: FORMAT, erasure, members, size, dueAt: 0, addedAt: Date.now() });
  }

  /** Add the pages first. Returns false, and deletes them, if another erasure has the idempotency key. */
  async add({ id, ...erasure }: StoredErasure): Promise<boolean> {
    try {
      await this.erasures.insertOne({ _id: id, format: FORMAT, ...erasure, keptUntil: this.keptUntil(erasure) });
      return true;
    } catch (error) {
      if (!(error instanceof MongoServerError) || error.code !== DUPLICATE_KEY) throw error;
      await this.pages.deleteMany({ erasure: id });
      return false;
    }
  }

  async get(id: string): Promise<StoredErasure | undefined> {
    const document = await this.erasures.findOne({ _id: id });
    return document ? erasureOf(document) : undefined;
  }

  async withKeyHash(keyHash: string): Promise<StoredErasure | undefined> {
    // Not `majority`: the unique index refuses an insert for a document that such a read may not show yet.
    const document = await this.erasures.findOne({ keyHash }, { readConcern: 'local' });
    return document ? erasureOf(document) : undefined;
  }

  /** Newest first, without dry runs. */
  async list({ limit, cursor }: Paging): Promise<Page<Erasure>> {
    const query = { status: { $ne: 'dry_run' as const }, _id: cursor === undefined ? undefined : { $lt: cursor } };
    const found = await this.erasures.find(query, { sort: { _id: -1 }, limit: limit + 1 }).toArray();
    return pageFrom(found.map(erasureOf), limit, ({ id }) => id);
  }

  async underWay(): Promise<Erasure[]> {
    return (await this.erasures.find({ status: { $in: ['running', 'waiting'] } }).toArray()).map(erasureOf);
  }

  duePage(erasure: string, now: number): Promise<ErasurePage | null> {
    return this.pages.findOne({ erasure, dueAt: { $lte: now } }, { sort: { dueAt: 1 } });
  }

  /** Leaves only the `open` members in the page, to be looked at again at `dueAt`. */
  async keepOnly({ _id }: ErasurePage, open: ErasureMember[], dueAt: number): Promise<void> {
    if (open.length === 0) await this.pages.deleteOne({ _id });
    else await this.pages.updateOne({ _id }, { $set: { members: open, size: open.length, dueAt } });
  }

  /** Works out the progress from the pages that are left, so that no crash and no second runner can falsify it. */
  async saveProgress({ id, matched }: Erasure): Promise<void> {
    const isOpen = { $gt: ['$dueAt', 0] };
    const sums = { _id: null, left: { $sum: '$size' }, open: { $sum: { $cond: [isOpen, '$size', 0] } } };
    const [{ left, open } = { left: 0, open: 0 }] = await this.pages
      .aggregate<{ left: number; open: number }>([{ $match: { erasure: id } }, { $group: sums }])
      .toArray();
    const status = left === 0 ? this.ended('completed') : ({ status: left === open ? 'waiting' : 'running' } as const);
    await this.erasures.updateOne(underWay(id), { $set: { erased: matched - left, open, ...status } });
  }

  /** Returns false if it had ended already. */
  async stop(id: string): Promise<boolean> {
    const { matchedCount } = await this.erasures.updateOne(underWay(id), { $set: this.ended('stopped') });
    await this.pages.deleteMany({ erasure: id });
    return matchedCount === 1;
  }

  async deleteOrphanPages(): Promise<void> {
    const active = (await this.underWay()).map(({ id }) => id);
    await this.pages.deleteMany({ erasure: { $nin: active }, addedAt: { $lt: Date.now() - ORPHAN_PAGES_KEPT_MS } });
  }

  private ended(status: 'completed' | 'stopped'): Partial<ErasureDocument> {
    const ended = { status, finishedAt: Date.now() };
    return { ...ended, keptUntil: this.keptUntil(ended) };
  }

  /** An erasure is the proof that a request was met, so it is kept for as long as the audit log. */
  private keptUntil({ status, finishedAt }: Pick<Erasure, 'status' | 'finishedAt'>): Date | undefined {
    if (finishedAt === undefined) return undefined;
    return new Date(finishedAt + (status === 'dry_run' ? DAY : this.settings.auditRetention));
  }
}

const underWay = (id: string): object => ({ _id: id, status: { $in: ['running', 'waiting'] } });

function erasureOf({ _id, format: _format, keptUntil: _keptUntil, ...erasure }: ErasureDocument): StoredErasure {
  return { id: _id, ...erasure };
}
