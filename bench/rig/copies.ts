import { keyOf } from '../../src/domain/callback/ids.js';
import { requestsOf, type StateDocument, statesOf } from '../../src/mongo/callbacks/documents.js';
import { newStateId } from '../../src/mongo/callbacks/state-id.js';
import { migrationsOf } from '../../src/mongo/migrations/format-1.js';
import type { Deployment } from './deployment.js';
import { STALLED_AFTER_MS, waitFor } from './wait.js';

const BATCH = 2000;
const LAST_MIGRATION_DONE = { _id: 'credentials of format 1', doneAt: { $exists: true } };

/** Says when a copy was requested, and how its state's document differs from the original's. */
type Variation = (index: number, original: StateDocument) => Partial<StateDocument> & { requestedAt: number };

/** Has the service deliver one callback, and stops it. Returns a function that stores copies of that callback. */
export async function copier(service: Deployment): Promise<(count: number, vary: Variation) => Promise<void>> {
  const { mongo, producer } = service;
  await producer.writeAll(await service.flow({ count: 1 }));
  await producer.countMissing('outcome', 1);
  // An unfinished migration would read every copy while the scenario is timed, as it does only once after an upgrade.
  const isMigrated = async (): Promise<boolean> => (await migrationsOf(mongo).countDocuments(LAST_MIGRATION_DONE)) > 0;
  if (!(await waitFor(isMigrated, STALLED_AFTER_MS))) throw new Error('the migrations did not finish');
  await service.stop();
  const state = (await statesOf(mongo).findOne({ status: 'delivered' }))!;
  const request = (await requestsOf(mongo).findOne({ _id: state.key }))!;
  const accepted = request.accepted!;
  let copied = 0;

  return async (count, vary) => {
    let writing: Promise<unknown> | undefined;
    for (let from = 0; from < count; from += BATCH) {
      const copies = Array.from({ length: Math.min(BATCH, count - from) }, (_, at) => {
        const { requestedAt, ...fields } = vary(from + at, state);
        const names = { id: `old-${++copied}`, reference: `order-old-${copied}` };
        const [key, stateId] = [keyOf(accepted.request.tenant, names.id), newStateId(requestedAt)];
        const ownRequest = { ...accepted, request: { ...accepted.request, ...names } };
        return {
          request: { ...request, _id: key, stateId, accepted: ownRequest },
          state: { ...state, _id: stateId, key, ...names, ...fields },
        };
      });
      await writing;
      writing = Promise.all([
        requestsOf(mongo).insertMany(copies.map((copy) => copy.request)),
        statesOf(mongo).insertMany(copies.map((copy) => copy.state)),
      ]);
    }
    await writing;
  };
}

/** For callbacks that ended at these times. */
export function endedAt(timeOf: (index: number) => number): Variation {
  return (index, { state }) => {
    const finishedAt = timeOf(index);
    return { requestedAt: finishedAt, retainedFrom: new Date(finishedAt), state: { ...state, finishedAt } };
  };
}
