import type { AnyBulkWriteOperation, Collection, Filter } from 'mongodb';
import { idOfParked, type ParkedTicket } from '../../domain/scheduling/parked-ticket.js';
import type { Addressee, Backlogs, Lease } from '../../domain/ports.js';
import { batched, BATCH_INTERVAL_MS } from '../../runtime/batcher.js';
import { FORMAT } from '../callbacks/documents.js';
import { insertNew } from '../driver/insert-new.js';
import type { Mongo } from '../mongo.js';

/**
 * This many tickets are loaded with each lease, so that a thousand dead destinations do not cost a thousand queries.
 */
const FIRST_TICKETS = 4;
const IN_ORDER = { destination: 1, parkedAt: 1, _id: 1 } as const;
const DUE_NOW = { $set: { dueAt: 0 }, $unset: { token: true } } as const;
const BY_GIVING_UP = { destination: 1, giveUpAtDownMs: 1 } as const;

interface ParkedDocument extends ParkedTicket {
  _id: string;
  format: number;
}

/** There is one for each destination that has parked tickets. */
interface BacklogDocument extends Addressee {
  /** The destination. */
  _id: string;
  format: number;
  /** When any instance may lease it. While it is leased, that is when the lease runs out. */
  dueAt: number;
  token?: number;
  /** From a lease until its holder ends it. A lease that is taken away, or runs out, leaves this set. */
  isInUse?: true;
  additions: number;
}

interface Ending {
  lease: Lease;
  dueAt: number;
  isEmpty: boolean;
}

export class MongoBacklogs implements Backlogs {
  private readonly parked: Collection<ParkedDocument>;
  private readonly backlogs: Collection<BacklogDocument>;

  constructor(private readonly mongo: Mongo) {
    this.parked = mongo.db.collection('parked');
    this.backlogs = mongo.db.collection('backlogs');
  }

  async prepare(): Promise<void> {
    const expiring = { key: { expiresAt: 1 }, partialFilterExpression: { expiresAt: { $exists: true } } };
    await this.parked.createIndexes([{ key: IN_ORDER }, { key: BY_GIVING_UP }, expiring]);
    await this.backlogs.createIndexes([{ key: { dueAt: 1 } }, { key: { tenant: 1 } }]);
  }

  /** The tickets go in first: whoever closes a backlog without having seen them then finds `additions` changed. */
  readonly add = batched(async (tickets: ParkedTicket[]) => {
    const documents = tickets.map((ticket) => ({ _id: idOfParked(ticket), format: FORMAT, ...ticket }));
    await this.mongo.retrying(() => insertNew(this.parked, documents));
    const oneOfEach = new Map(tickets.toReversed().map((ticket) => [ticket.destination, ticket]));
    const operations = [...oneOfEach.values()].flatMap(({ destination: _id, tenant, endpoint, parkedAt }) => {
      const update = { $inc: { additions: 1 }, $setOnInsert: { format: FORMAT, tenant, endpoint, dueAt: parkedAt } };
      return _id === undefined ? [] : { updateOne: { filter: { _id }, update, upsert: true } };
    });
    await this.write(operations);
  }, BATCH_INTERVAL_MS.urgent);

  readonly remove = batched(async (tickets: ParkedTicket[]) => {
    await this.mongo.retrying(() => this.parked.deleteMany({ _id: { $in: tickets.map(idOfParked) } }));
  }, BATCH_INTERVAL_MS.relaxed);

  page(destination: string, after: ParkedTicket | undefined, limit: number): Promise<ParkedTicket[]> {
    if (!after) return this.find({ destination }, IN_ORDER, limit);
    const { parkedAt } = after;
    const $or = [
      { destination, parkedAt: { $gt: parkedAt } },
      { destination, parkedAt, _id: { $gt: idOfParked(after) } },
    ];
    return this.find({ $or }, IN_ORDER, limit);
  }

  givenUp(destination: string, downMs: number, limit: number): Promise<ParkedTicket[]> {
    return this.find({ destination, giveUpAtDownMs: { $lt: downMs } }, BY_GIVING_UP, limit);
  }

  expired(now: number, limit: number): Promise<ParkedTicket[]> {
    return this.find({ expiresAt: { $lte: now } }, { expiresAt: 1 }, limit);
  }

  async lease(now: number, until: number, limit: number): Promise<Lease[]> {
    const { backlogs, mongo } = this;
    const isDue = { dueAt: { $lte: now } };
    const due = await mongo.retrying(() =>
      backlogs.find(isDue, { sort: { dueAt: 1 }, limit, batchSize: limit, projection: { isInUse: 1 } }).toArray(),
    );
    if (due.length === 0) return [];
    const [_id, token] = [{ $in: due.map((backlog) => backlog._id) }, Math.random()];
    await mongo.retrying(() =>
      backlogs.updateMany({ _id, ...isDue }, { $set: { dueAt: until, token, isInUse: true } }),
    );

    const lookUp = (as: string, $sort: object, $limit: number): object => {
      const $match = { $expr: { $eq: ['$destination', '$$destination'] } };
      const pipeline = [{ $match }, { $sort }, { $limit }, { $unset: ['_id', 'format'] }];
      return { $lookup: { from: this.parked.collectionName, let: { destination: '$_id' }, pipeline, as } };
    };
    const pipeline = [
      { $match: { _id, token } },
      lookUp('first', IN_ORDER, FIRST_TICKETS + 1),
      lookUp('nextGivenUp', BY_GIVING_UP, 1),
    ];
    type Found = BacklogDocument & { first: ParkedTicket[]; nextGivenUp: ParkedTicket[] };
    const found = await mongo.retrying(() => backlogs.aggregate<Found>(pipeline, { batchSize: limit }).toArray());
    const abandoned = new Set(due.filter(({ isInUse }) => isInUse).map((backlog) => backlog._id));
    return found.map(({ _id: destination, tenant, endpoint, additions, first, nextGivenUp }) => ({
      destination,
      tenant,
      endpoint,
      token,
      additions,
      wasAbandoned: abandoned.has(destination),
      first: first.slice(0, FIRST_TICKETS),
      hasMore: first.length > FIRST_TICKETS,
      giveUpAtDownMs: nextGivenUp[0]?.giveUpAtDownMs,
    }));
  }

  renew(lease: Lease, until: number): Promise<boolean> {
    return this.renewAll({ lease, until });
  }

  release(lease: Lease, dueAt: number, isEmpty: boolean): Promise<void> {
    return this.releaseAll({ lease, dueAt, isEmpty });
  }

  /** After a change to a tenant's settings. It ends their leases too, whose holders may be going by the old ones. */
  async makeDue(...tenants: string[]): Promise<void> {
    await this.backlogs.updateMany({ tenant: { $in: tenants } }, DUE_NOW);
  }

  /** The same, after the pause of everything. */
  async makeAllDue(): Promise<void> {
    await this.backlogs.updateMany({}, DUE_NOW);
  }

  private readonly renewAll = batched(async (renewals: { lease: Lease; until: number }[]) => {
    const held = renewals.map(({ lease }) => heldBy(lease));
    await this.write(
      renewals.map(({ lease, until }) => ({
        updateOne: { filter: heldBy(lease), update: { $set: { dueAt: until } } },
      })),
    );
    const found = await this.mongo.retrying(() =>
      this.backlogs.find({ _id: { $in: held.map(({ _id }) => _id) } }).toArray(),
    );
    const tokens = new Map(found.map(({ _id, token }) => [_id, token]));
    return held.map(({ _id, token }) => tokens.get(_id) === token);
  });

  private readonly releaseAll = batched(async (endings: Ending[]) => {
    await this.write(
      endings
        .filter(({ isEmpty }) => isEmpty)
        .map(({ lease }) => ({ deleteOne: { filter: { ...heldBy(lease), additions: lease.additions } } })),
    );
    await this.write(
      endings.map(({ lease, dueAt }) => ({
        updateOne: { filter: heldBy(lease), update: { $set: { dueAt }, $unset: { token: true, isInUse: true } } },
      })),
    );
  }, BATCH_INTERVAL_MS.relaxed);

  private async write(operations: AnyBulkWriteOperation<BacklogDocument>[]): Promise<void> {
    if (operations.length > 0) await this.mongo.retrying(() => this.backlogs.bulkWrite(operations, { ordered: false }));
  }

  private find(filter: Filter<ParkedDocument>, sort: Record<string, 1>, limit: number): Promise<ParkedTicket[]> {
    const options = { sort, limit, batchSize: limit, projection: { _id: 0, format: 0 } };
    return this.mongo.retrying(() => this.parked.find(filter, options).toArray());
  }
}

function heldBy({ destination, token }: Lease): { _id: string; token: number } {
  return { _id: destination, token };
}
