import { type AnyBulkWriteOperation, ObjectId } from 'mongodb';
import type { Attempt } from '../../domain/callback/attempt.js';
import type { Accepted, Callback, State } from '../../domain/callback/callback.js';
import type { SaveResult, Store } from '../../domain/ports.js';
import { savePriority } from '../../domain/callback/priority.js';
import { type Batched, batched, BATCH_INTERVAL_MS, type BatchInterval } from '../../runtime/batcher.js';
import {
  bodyOf,
  contentOf,
  FORMAT,
  LOGGED_ATTEMPTS,
  type RequestDocument,
  requestsOf,
  type StateDocument,
  stateDocument,
  statesOf,
} from './documents.js';
import { insertNew } from '../driver/insert-new.js';
import { loadCallbacks } from './load.js';
import type { Mongo } from '../mongo.js';
import { newStateId } from './state-id.js';
import { type Update, updateStates } from './update.js';

/**
 * Presents a callback to the engine as one versioned document, and stores it as two. An update costs MongoDB five times
 * as much as an insert, so the first save inserts into `requests` and the second into `states`. A callback that is sent
 * at once gets its `states` document when that attempt ends, or has run for 2 s.
 */
export class CallbackStore implements Store {
  /** First claims that have a `states` document already. Inserting it again would fail, which slows the whole batch. */
  private readonly exposed = new WeakSet<Callback>();

  constructor(
    private readonly mongo: Mongo,
    private readonly retentionMs: number,
  ) {}

  async insert(key: string, accepted: Accepted | undefined, state: State): Promise<Callback | undefined> {
    const stateId = newStateId(accepted?.requestedAt ?? Date.now());
    const document = { _id: key, format: FORMAT, stateId, first: state, ...(accepted && contentOf(accepted)) };
    if (!(await this.insertRequest(document, accepted?.lane ? 'high' : 'normal'))) return undefined;
    const callback = { key, stateId: stateId.toHexString(), accepted, state };
    if (!state.claimed) await this.expose(callback);
    return callback;
  }

  readonly load = this.inBatches(BATCH_INTERVAL_MS.urgent, async (keys: string[]) => {
    const loaded = await loadCallbacks(this.mongo, keys);
    return keys.map((key) => loaded.get(key));
  });

  readonly body = this.inBatches(BATCH_INTERVAL_MS.urgent, async (callbacks: Callback[]) => {
    const found = await requestsOf(this.mongo)
      .find({ _id: { $in: callbacks.map(({ key }) => key) } }, { projection: { body: 1, largeBody: 1 } })
      .toArray();
    const bodies = new Map(found.map((document) => [document._id, bodyOf(document)]));
    return callbacks.map(({ key }) => bodies.get(key));
  });

  async save(callback: Callback, next: State, attempt?: Attempt): Promise<SaveResult> {
    const priority = savePriority(callback.accepted, next, Date.now());
    const update = next.claimed ? this.updateToClaimed : this.update;
    if (callback.state.version > 1 || !callback.state.claimed || this.exposed.has(callback)) {
      return update({ callback, next, attempt, token: Math.random() }, priority);
    }
    const document = stateDocument(callback, next, attempt && [attempt]);
    if (await this.insertState(document, priority)) return 'saved';
    return update({ callback, next, attempt, token: document.token }, priority);
  }

  async fill(stub: Callback, accepted: Accepted, next: State): Promise<SaveResult> {
    const requests = requestsOf(this.mongo);
    const own = { _id: stub.key, stateId: new ObjectId(stub.stateId) };
    const filled = await this.mongo.retrying(async () => {
      await requests.updateOne({ ...own, accepted: { $exists: false } }, { $set: contentOf(accepted) });
      // If a crash left the stub half filled it has its request already, perhaps with a hash of format 1.
      return requests.findOne(
        { ...own, 'accepted.hash': (stub.accepted ?? accepted).hash },
        { projection: { _id: 1 } },
      );
    });
    return filled ? this.save({ ...stub, accepted }, next) : 'lost';
  }

  logAttempt({ stateId }: Callback, attempt: Attempt): Promise<void> {
    const { round, number, startedAt } = attempt;
    // A save that succeeded can look lost once a later one has replaced its token, so the attempt may be logged
    // already.
    const unlogged = { $not: { $elemMatch: { round, number, startedAt } } };
    const filter = { _id: new ObjectId(stateId), 'state.erased': { $ne: true }, log: unlogged };
    const log = { $each: [attempt], $slice: -LOGGED_ATTEMPTS };
    return this.amend({ updateOne: { filter, update: { $push: { log } } } }, 'low');
  }

  async expose(callback: Callback): Promise<void> {
    if (callback.state.version !== 1) return;
    const { accepted, state } = callback;
    // A claim is stored with its request already and its attempt is under way, so nothing waits for this insert.
    await this.insertState(
      stateDocument(callback, state),
      state.claimed ? 'low' : savePriority(accepted, state, Date.now()),
    );
    if (callback.state.claimed) this.exposed.add(callback);
  }

  clearCause({ stateId, state }: Callback): Promise<void> {
    const filter = { _id: new ObjectId(stateId), 'state.version': state.version };
    return this.amend({ updateOne: { filter, update: { $unset: { 'state.cause': true } } } }, 'low');
  }

  dropState(stateId: string): Promise<void> {
    return this.amend({ deleteOne: { filter: { _id: new ObjectId(stateId) } } });
  }

  private readonly insertRequest = this.inBatches(
    BATCH_INTERVAL_MS.urgent,
    async (documents: RequestDocument[], repeated) => {
      const requests = requestsOf(this.mongo);
      const inserted = await insertNew(requests, documents);
      if (!repeated) return inserted;
      // An earlier try whose answer was lost may have inserted some of them. Their state ids tell which.
      const found = await requests
        .find({ _id: { $in: documents.map(({ _id }) => _id) } }, { projection: { stateId: 1 } })
        .toArray();
      const stateIds = new Set(found.map(({ stateId }) => stateId.toHexString()));
      return documents.map(({ stateId }) => stateIds.has(stateId.toHexString()));
    },
  );

  private readonly insertState = this.inBatches(BATCH_INTERVAL_MS.relaxed, (documents: StateDocument[]) =>
    insertNew(statesOf(this.mongo), documents),
  );

  /** MongoDB runs a batch on one thread, so claims have batches of their own, which run beside those of the results. */
  private readonly updateToClaimed = this.updateBatches();
  private readonly update = this.updateBatches();

  private readonly amend = this.inBatches<AnyBulkWriteOperation<StateDocument>, void>(
    BATCH_INTERVAL_MS.relaxed,
    async (operations) => {
      await statesOf(this.mongo).bulkWrite(operations, { ordered: false });
    },
  );

  private updateBatches(): Batched<Update, SaveResult> {
    return this.inBatches(BATCH_INTERVAL_MS.urgent, (updates) => updateStates(this.mongo, updates, this.retentionMs));
  }

  private inBatches<Item, Result>(
    interval: BatchInterval,
    call: (items: Item[], repeated: boolean) => Promise<Result[] | void>,
  ): Batched<Item, Result> {
    return batched((items: Item[]) => {
      let tries = 0;
      return this.mongo.retrying(() => call(items, tries++ > 0));
    }, interval);
  }
}
