import type { Filter } from 'mongodb';
import { type DestinationState, type Fault, THROTTLED_FOR_MS } from '../../domain/destination/health.js';
import type { StoredHealth } from '../../domain/ports.js';
import { type HealthDocument, healthOf, storedHealth, UNHEALTHY_ORDER } from '../collections/destination-health.js';
import { statesOf } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';
import { SEARCH_TIME_MS } from '../page.js';

export interface DestinationFilter {
  tenant?: string;
  /** Matches a part of the host, tenant or endpoint, ignoring case. */
  q?: string;
  state?: DestinationState;
  fault?: Fault;
  /** Matches destinations that have been failing for at least this many milliseconds. */
  failingFor?: number;
}

/** A cursor into the list of unhealthy destinations: the three values by which it is sorted. */
export type UnhealthyPosition = [isUp: boolean, since: number, destination: string];

type Query = Filter<HealthDocument>;

const DISABLED = { 'notices.isDisabled': true };
/** `faultOf` as a query. */
const OURS: Query = {
  'health.failingSince': { $exists: true },
  'health.countedSince': { $exists: false },
  $nor: [DISABLED],
};

/** `stateOfHealth` as a query. Keep the two in step. With no state, it matches every unhealthy destination. */
function inState(state: DestinationState | undefined, now: number): Query {
  const failing = { 'health.failingSince': { $exists: true } };
  const throttled = {
    'health.throttle': { $exists: true },
    $or: [
      { 'health.refusingSince': { $exists: true } },
      { 'health.throttle.refusedAt': { $gt: now - THROTTLED_FOR_MS } },
    ],
  };
  switch (state) {
    case undefined:
      return { $or: [failing, throttled, DISABLED] };
    case 'disabled':
      return { 'unhealthy.isUp': false, ...DISABLED };
    case 'down':
      return { 'unhealthy.isUp': false, $nor: [DISABLED] };
    case 'throttled':
      return { 'unhealthy.isUp': true, ...throttled };
    case 'failing':
      return { 'unhealthy.isUp': true, ...failing, $nor: [throttled] };
    default:
      return { _id: { $in: [] } };
  }
}

function unhealthyConditions({ tenant, q, state, fault, failingFor }: DestinationFilter, now: number): Query[] {
  const containsQ = (field: string): object => ({
    $gte: [{ $indexOfCP: [{ $toLower: field }, { $toLower: { $literal: q } }] }, 0],
  });
  return [
    { 'unhealthy.since': { $gte: 0 }, tenant },
    inState(state, now),
    fault === undefined ? {} : { [fault === 'ours' ? '$and' : '$nor']: [OURS] },
    q ? { $expr: { $or: ['$host', '$tenant', '$endpoint'].map(containsQ) } } : {},
    failingFor === undefined ? {} : { 'health.failingSince': { $lte: now - failingFor } },
  ];
}

export function countUnhealthy(mongo: Mongo, filter: DestinationFilter, now: number): Promise<number> {
  return healthOf(mongo).countDocuments({ $and: unhealthyConditions(filter, now) }, { maxTimeMS: SEARCH_TIME_MS });
}

/** Returns those that are down or disabled first, then those that have been unhealthy for longest. */
export async function findUnhealthy(
  mongo: Mongo,
  filter: DestinationFilter,
  { now, after, limit }: { now: number; after?: UnhealthyPosition; limit: number },
): Promise<(StoredHealth & { position: UnhealthyPosition })[]> {
  const $and = unhealthyConditions(filter, now);
  if (after) {
    const [isUp, since, _id] = after;
    const same = { 'unhealthy.isUp': isUp };
    $and.push({
      $or: [
        { 'unhealthy.isUp': { $gt: isUp } },
        { ...same, 'unhealthy.since': { $gt: since } },
        { ...same, 'unhealthy.since': since, _id: { $gt: _id } },
      ],
    });
  }
  const found = await healthOf(mongo)
    .find({ $and }, { sort: UNHEALTHY_ORDER, limit, maxTimeMS: SEARCH_TIME_MS })
    .toArray();
  return found.map((it) => ({ ...storedHealth(it), position: [it.unhealthy!.isUp, it.unhealthy!.since, it._id] }));
}

export async function findHealth(mongo: Mongo, destinations: string[]): Promise<StoredHealth[]> {
  const found = healthOf(mongo).find({ _id: { $in: destinations } }, { maxTimeMS: SEARCH_TIME_MS });
  return found.map(storedHealth).toArray();
}

/** It counts the entries of an index, so it takes about a third of a second for each million. */
export function countOpen(mongo: Mongo, destination: string): Promise<number> {
  return statesOf(mongo).countDocuments({ 'state.destination': destination }, { maxTimeMS: SEARCH_TIME_MS });
}
