import type { Filter as Query } from 'mongodb';
import type { CallbackFilter } from '../../domain/callback/filter.js';
import { nameOf } from '../../domain/tenant/registration.js';
import type { StateDocument } from '../callbacks/documents.js';
import { stateIdAt } from '../callbacks/state-id.js';
import type { Mongo } from '../mongo.js';
import { SEARCH_TIME_MS } from '../page.js';
import { registrationsOf } from './documents.js';

/**
 * Returns the condition that keeps the callbacks of a removed tenant out of a search under its name, or undefined if
 * none is needed. Staff still find them for as long as nobody else has the name. A merchant never does.
 */
export async function sinceRemoval(mongo: Mongo, filter: CallbackFilter): Promise<Query<StateDocument> | undefined> {
  const { tenant, includeRemoved, visibleHosts } = filter;
  if (tenant === undefined || includeRemoved) return undefined;
  const options = { projection: { removal: 1, removed: 1 }, maxTimeMS: SEARCH_TIME_MS };
  const { removal, removed } = (await registrationsOf(mongo).findOne({ _id: nameOf({ tenant }) }, options)) ?? {};
  if (!removal || (removed && visibleHosts === undefined)) return undefined;
  return {
    _id: { $gte: stateIdAt(removal.at) },
    // These two catch the earlier callbacks whose producer dated them in the future.
    retainedFrom: { $not: { $lte: new Date(removal.at) } },
    'state.reason': { $ne: 'tenant_removed' },
  };
}
