import type { Filter } from 'mongodb';
import { type DestinationState, THROTTLED_FOR_MS } from '../../domain/destination/health.js';
import type { StoredHealth } from '../../domain/ports.js';
import { type HealthDocument, healthOf, storedHealth, UNWELL_ORDER } from '../collections/destination-health.js';
import { statesOf } from '../callbacks/documents.js';
import type { Mongo } from '../mongo.js';
import { SEARCH_TIME_MS } from '../page.js';

export interface DestinationFilter {
  tenant?: string;
  /** A part of its host, tenant or endpoint, in any case. */
  q?: string;
  state?: DestinationState;
  /** It has been failing for at least this many milliseconds. */
  failingFor?: number;
}

/** A place in the order of the unwell: whether it is up, since when it is unwell, and its name. */
export type UnhealthyPosition = [isUp: boolean, since: number, destination: string];

type Query = Filter<HealthDocument>;

/** The same rule as `stateOfHealth`. */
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
      return { $or: [failing, throttled] };
    case 'down':
      return { 'unwell.isUp': false };
    case 'throttled':
      return { 'unwell.isUp': true, ...throttled };
    case 'failing':
      return { 'unwell.isUp': true, ...failing, $nor: [throttled] };
    default:
      return { _id: { $in: [] } };
  }
}

function unwell({ tenant, q, state, failingFor }: DestinationFilter, now: number): Query[] {
  const holdsQ = (field: string): object => ({
    $gte: [{ $indexOfCP: [{ $toLower: field }, { $toLower: { $literal: q } }] }, 0],
  });
  return [
    { 'unwell.since': { $gte: 0 }, tenant },
    inState(state, now),
    q ? { $expr: { $or: ['$host', '$tenant', '$endpoint'].map(holdsQ) } } : {},
    failingFor === undefined ? {} : { 'health.failingSince': { $lte: now - failingFor } },
  ];
}

export function countUnhealthy(mongo: Mongo, filter: DestinationFilter, now: number): Promise<number> {
  return healthOf(mongo).countDocuments({ $and: unwell(filter, now) }, { maxTimeMS: SEARCH_TIME_MS });
}

/** Those that are down first, then those that have been unwell for longest. */
export async function findUnhealthy(
  mongo: Mongo,
  filter: DestinationFilter,
  { now, after, limit }: { now: number; after?: UnhealthyPosition; limit: number },
): Promise<(StoredHealth & { position: UnhealthyPosition })[]> {
  const $and = unwell(filter, now);
  if (after) {
    const [isUp, since, _id] = after;
    const same = { 'unwell.isUp': isUp };
    $and.push({
      $or: [
        { 'unwell.isUp': { $gt: isUp } },
        { ...same, 'unwell.since': { $gt: since } },
        { ...same, 'unwell.since': since, _id: { $gt: _id } },
      ],
    });
  }
  const found = await healthOf(mongo)
    .find({ $and }, { sort: UNWELL_ORDER, limit, maxTimeMS: SEARCH_TIME_MS })
    .toArray();
  return found.map((it) => ({ ...storedHealth(it), position: [it.unwell!.isUp, it.unwell!.since, it._id] }));
}

export async function findHealth(mongo: Mongo, destinations: string[]): Promise<StoredHealth[]> {
  const found = healthOf(mongo).find({ _id: { $in: destinations } }, { maxTimeMS: SEARCH_TIME_MS });
  return found.map(storedHealth).toArray();
}

/** It counts the entries of an index, so it takes about a third of a second for each million. */
export function countOpen(mongo: Mongo, destination: string): Promise<number> {
  return statesOf(mongo).countDocuments({ 'state.destination': destination }, { maxTimeMS: SEARCH_TIME_MS });
}
