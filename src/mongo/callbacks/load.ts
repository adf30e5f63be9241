import type { Callback } from '../../domain/callback/callback.js';
import { callbackOf, type RequestDocument, requestsOf, stateDocument, statesOf } from './documents.js';
import { insertNew } from '../driver/insert-new.js';
import type { Mongo } from '../mongo.js';

/** Reads each key's request, then its state, until the two belong together. A large body is always left out. */
export async function loadCallbacks(
  mongo: Mongo,
  keys: string[],
  { withBody = true } = {},
): Promise<Map<string, Callback>> {
  const loaded = new Map<string, Callback>();
  let requests = await readRequests(mongo, keys, withBody);
  while (requests.length > 0) {
    const states = await statesOf(mongo)
      .find({ _id: { $in: requests.map(({ stateId }) => stateId) } })
      .project<Pick<Callback, 'key' | 'state'>>({ _id: 0, key: 1, state: 1 })
      .batchSize(requests.length + 1)
      .toArray();
    const stateByKey = new Map(states.map(({ key, state }) => [key, state]));

    const unpaired = new Map<string, RequestDocument>();
    for (const request of requests) {
      const state = stateByKey.get(request._id);
      // An empty request with a filled state was read just before the stub was filled.
      if (state && (request.accepted || state.stub)) loaded.set(request._id, callbackOf(request, state));
      else unpaired.set(request._id, request);
    }

    // A state may be missing because the sweep took it, so only a request that is still there gets a new copy.
    requests = await readRequests(mongo, [...unpaired.keys()], withBody);
    const unchanged = requests.filter(({ _id, stateId }) => unpaired.get(_id)?.stateId.equals(stateId));
    await copyFirstStates(mongo, unchanged);
  }
  return loaded;
}

async function readRequests(mongo: Mongo, keys: string[], withBody: boolean): Promise<RequestDocument[]> {
  if (keys.length === 0) return [];
  const projection = withBody ? { largeBody: 0 } : { largeBody: 0, body: 0 };
  return requestsOf(mongo)
    .find({ _id: { $in: keys } }, { projection, batchSize: keys.length + 1 })
    .toArray();
}

async function copyFirstStates(mongo: Mongo, requests: RequestDocument[]): Promise<void> {
  const copies = requests.map((request) => stateDocument(callbackOf(request, request.first), request.first));
  if (copies.length > 0) await insertNew(statesOf(mongo), copies);
}
