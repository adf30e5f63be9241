import { isAccepted } from '../../domain/callback/callback.js';
import { keyOf, requestIdOf } from '../../domain/callback/ids.js';
import { statesOf } from '../callbacks/documents.js';
import { loadCallbacks } from '../callbacks/load.js';
import { timeOf } from '../callbacks/state-id.js';
import type { RejectionDocument } from '../collections/rejections.js';
import type { Mongo } from '../mongo.js';
import { SEARCH_TIME_MS } from '../page.js';
import { SEARCH_INDEXES } from './indexes.js';
import { withReference } from './plan.js';

/** A reference that thousands of callbacks share must not make a page of rejections slow. */
const MOST_BY_REFERENCE = 5000;

interface Candidate {
  tenant: string;
  id: string;
  reference?: string;
  type?: string;
  requestedAt: number;
}

export type Replacement = Pick<Candidate, 'tenant' | 'id'>;

/**
 * For each rejection, the callback that was accepted in its place: one that was requested no earlier, and has its id,
 * or else its reference and type. The Kafka key of a record that could not be read may be either.
 */
export async function findReplacements(
  mongo: Mongo,
  rejections: RejectionDocument[],
): Promise<(Replacement | undefined)[]> {
  const [byId, byReference] = await Promise.all([
    withTheirIds(mongo, rejections),
    withTheirReferences(mongo, rejections),
  ]);
  return rejections.map((rejection) => {
    const { reason, tenant, key, reference = key, type, timestamp } = rejection;
    // This reason is that of a command, which a later request does not carry out.
    if (reason === 'unknown_callback') return undefined;
    // The id of a conflict belongs to the request that it conflicts with.
    const sameId = reason === 'conflict' ? undefined : byId.get(keyOfRejected(rejection) ?? '');
    const sameOrder = (byReference.get(reference ?? '') ?? []).filter(
      (it) => (tenant ?? it.tenant) === it.tenant && (type ?? it.type) === it.type && it.id !== rejection.id,
    );
    const found = [...(sameId ? [sameId] : []), ...sameOrder].find(({ requestedAt }) => requestedAt >= timestamp);
    return found && { tenant: found.tenant, id: found.id };
  });
}

function keyOfRejected({ tenant = 'default', key, id = key }: RejectionDocument): string | undefined {
  return id && keyOf(tenant, id);
}

async function withTheirIds(mongo: Mongo, rejections: RejectionDocument[]): Promise<Map<string, Candidate>> {
  const loaded = await loadCallbacks(
    mongo,
    rejections.flatMap((rejection) => keyOfRejected(rejection) ?? []),
  );
  const callbacks = [...loaded.values()].filter(isAccepted);
  return new Map(
    callbacks.map(({ key, accepted }) => [key, { ...accepted.request, requestedAt: accepted.requestedAt }]),
  );
}

async function withTheirReferences(mongo: Mongo, rejections: RejectionDocument[]): Promise<Map<string, Candidate[]>> {
  const references = new Set(rejections.flatMap(({ key, reference = key }) => reference ?? []));
  const found = new Map(Array.from(references, (reference): [string, Candidate[]] => [reference, []]));
  if (references.size === 0) return found;
  const projection = { tenant: 1, id: 1, reference: 1, type: 1 };
  const options = { projection, hint: SEARCH_INDEXES.reference, limit: MOST_BY_REFERENCE, maxTimeMS: SEARCH_TIME_MS };
  const states = statesOf(mongo).find({ $or: Array.from(references, withReference) }, options);
  for await (const { _id, tenant = '', id = '', reference = '', type } of states) {
    found.get(reference)?.push({ tenant, id: requestIdOf(id), type, requestedAt: timeOf(_id) });
  }
  return found;
}
