import { type Collection, MongoServerError, ObjectId } from 'mongodb';
import type { Callback, State } from '../../domain/callback/callback.js';
import { openCallback, type Sealer } from '../../domain/secrets/credentials.js';
import { DAY } from '../../domain/text/duration.js';
import type { ReplayMember, Replay } from '../../domain/replay/replay.js';
import { FORMAT, statesOf } from '../callbacks/documents.js';
import { DUPLICATE_KEY } from '../driver/errors.js';
import { loadCallbacks } from '../callbacks/load.js';
import type { Mongo } from '../mongo.js';
import { type Page, pageFrom, type Paging } from '../page.js';
import { needsResealing, openReplay, sealReplay } from './secrets.js';
import { type ReplayDocument, replaysOf } from './documents.js';
import { REPLAY_PAGE_SIZE, type ReplayPageDocument, replayPagesOf } from './pages.js';
import { finishReplayErasures } from '../erasure/replays.js';
import { type Match, memberOf, stateIdsOf } from '../search/replay-matches.js';

/** How many of a replay's latest callbacks are looked at, to see what they wait for. */
const WAIT_SAMPLE = 100;
const KEPT_MS = { dry_run: DAY, running: undefined, completed: 90 * DAY, stopped: 90 * DAY };
/** Longer than the largest replay takes at any realistic rate. */
const PAGES_KEPT_MS = 366 * DAY;

export const newReplayId = (): string => `rpl_${new ObjectId().toHexString()}`;

export class ReplayStore {
  private readonly replays: Collection<ReplayDocument>;
  private readonly pages: Collection<ReplayPageDocument>;

  constructor(
    private readonly mongo: Mongo,
    private readonly sealer: Sealer,
  ) {
    this.replays = replaysOf(mongo);
    this.pages = replayPagesOf(mongo);
  }

  async prepare(): Promise<void> {
    const expiry = { key: { keptUntil: 1 }, expireAfterSeconds: 0 };
    const idempotency = { key: { idempotencyKey: 1 }, unique: true, sparse: true };
    await this.replays.createIndexes([
      { key: { status: 1 } },
      { key: { erasure: 1 }, sparse: true },
      expiry,
      idempotency,
    ]);
    await this.pages.createIndexes([{ key: { replay: 1, number: 1 } }, { key: { replay: 1, oldest: 1 } }, expiry]);
  }

  async addPage(replay: string, number: number, matches: Match[], dryRun: boolean): Promise<void> {
    const stateIds = stateIdsOf(matches);
    await this.pages.insertOne({
      replay,
      number,
      format: FORMAT,
      members: dryRun ? undefined : matches.map(memberOf),
      stateIds,
      newest: stateIds[0],
      oldest: stateIds.at(-1),
      keptUntil: keptUntil(dryRun ? 'dry_run' : 'running') ?? new Date(Date.now() + PAGES_KEPT_MS),
    });
  }

  /**
   * Add the pages first, since a runner may start the replay at once. Returns false if another replay has its
   * idempotency key.
   */
  async add(added: Replay): Promise<boolean> {
    const { id, ...replay } = sealReplay(added, this.sealer);
    try {
      await this.replays.insertOne({ _id: id, format: FORMAT, ...replay, keptUntil: keptUntil(replay.status) });
      return true;
    } catch (error) {
      if (!(error instanceof MongoServerError) || error.code !== DUPLICATE_KEY) throw error;
      await this.pages.deleteMany({ replay: id });
      return false;
    }
  }

  async withIdempotencyKey(idempotencyKey: string): Promise<Replay | undefined> {
    // Not `majority`: the unique index refuses an insert for a document that such a read may not show yet.
    const document = await this.replays.findOne({ idempotencyKey }, { readConcern: 'local' });
    return document ? this.replayOf(document) : undefined;
  }

  async get(id: string): Promise<Replay | undefined> {
    const document = await this.replays.findOne({ _id: id });
    return document ? this.replayOf(document) : undefined;
  }

  /** Newest first, without dry runs. */
  async list({ limit, cursor }: Paging): Promise<Page<Replay>> {
    const query = { status: { $ne: 'dry_run' as const }, _id: cursor === undefined ? undefined : { $lt: cursor } };
    const found = await this.replays
      .find(query, { sort: { _id: -1 }, limit: limit + 1, projection: { unsent: 0 } })
      .toArray();
    return pageFrom(found.map(this.replayOf), limit, ({ id }) => id);
  }

  async running(): Promise<Replay[]> {
    return (await this.replays.find({ status: 'running' }).toArray()).map(this.replayOf);
  }

  /** The ids of the replays that are running, or that ended at `time` or later. */
  underWaySince(time: number): Promise<string[]> {
    return this.replays.distinct('_id', {
      $or: [{ status: 'running' }, { status: { $in: ['completed', 'stopped'] }, finishedAt: { $gte: time } }],
    });
  }

  /** Up to `count` of the oldest members that have been neither queued nor skipped yet. */
  async nextMembers({ id, matched, queued, skipped }: Replay, count: number): Promise<ReplayMember[]> {
    const left = matched - queued - skipped;
    if (left <= 0) return [];
    const number = Math.floor((left - 1) / REPLAY_PAGE_SIZE);
    const end = left - number * REPLAY_PAGE_SIZE;
    const taken = Math.min(count, end);
    const projection = { members: { $slice: [end - taken, taken] } };
    const page = await this.pages.findOne({ replay: id, number }, { projection });
    return page?.members?.reverse() ?? [];
  }

  /** What one of the callbacks that the replay has queued last is parked for, if any is parked. */
  async parkedFor({ id, matched, queued, skipped }: Replay): Promise<State['parked']> {
    const left = matched - queued - skipped;
    const projection = { number: 1, stateIds: { $slice: [left % REPLAY_PAGE_SIZE, WAIT_SAMPLE] } };
    const page = await this.pages.findOne({ replay: id, number: Math.floor(left / REPLAY_PAGE_SIZE) }, { projection });
    const parked = { _id: { $in: page?.stateIds ?? [] }, 'state.commands.id': id, 'state.parked': { $exists: true } };
    // In this order `pause` comes first, which is the reason that an operator can do most about.
    const options = { sort: { 'state.parked': -1 }, projection: { 'state.parked': 1 } } as const;
    return (await statesOf(this.mongo).findOne(parked, options))?.state.parked;
  }

  /** Loads callbacks without their bodies, and with their credentials decrypted, since a rewritten URL may keep them. */
  async load(keys: string[]): Promise<Map<string, Callback>> {
    const loaded = await loadCallbacks(this.mongo, keys, { withBody: false });
    return new Map(Array.from(loaded, ([key, callback]) => [key, openCallback(callback, this.sealer)]));
  }

  /** Encrypts the credentials in each `rewriteUrl` under the first key, and returns how many replays it changed. */
  async reseal(): Promise<number> {
    let moved = 0;
    for await (const document of this.replays.find({ rewriteUrl: { $exists: true } }, { projection: { unsent: 0 } })) {
      const replay = this.replayOf(document);
      if (replay.keyLost || !needsResealing(document, this.sealer)) continue;
      await this.replays.updateOne(
        // An erasure may have removed the paths meanwhile.
        { _id: replay.id, rewriteUrl: document.rewriteUrl },
        { $set: { rewriteUrl: sealReplay(replay, this.sealer).rewriteUrl } },
      );
      moved++;
    }
    return moved;
  }

  /**
   * Saves a replay's progress. Returns false, and changes nothing, if it has been stopped or another runner has
   * advanced it.
   */
  async advance(from: Replay, to: Replay): Promise<boolean> {
    const { queued, skipped, skipReasons, unsent, advancedAt } = sealReplay(to, this.sealer);
    const unchanged = { _id: from.id, status: 'running' as const, queued: from.queued, skipped: from.skipped };
    const $set = { queued, skipped, skipReasons, unsent, advancedAt };
    return (await this.replays.updateOne(unchanged, { $set })).matchedCount === 1;
  }

  /** A replay that has ended already keeps its status. */
  async end(id: string, status: 'completed' | 'stopped'): Promise<void> {
    await this.replays.updateOne(
      { _id: id, status: 'running' },
      { $set: { status, finishedAt: Date.now(), keptUntil: keptUntil(status) }, $unset: { unsent: true } },
    );
    await this.pages.updateMany(
      { replay: id, members: { $exists: true } },
      { $set: { keptUntil: keptUntil(status) }, $unset: { members: true } },
    );
    await finishReplayErasures(this.mongo);
  }

  private readonly replayOf = ({ _id, format: _format, keptUntil: _keptUntil, ...stored }: ReplayDocument): Replay =>
    openReplay({ id: _id, ...stored }, this.sealer);
}

function keptUntil(status: Replay['status']): Date | undefined {
  const ms = KEPT_MS[status];
  return ms === undefined ? undefined : new Date(Date.now() + ms);
}
