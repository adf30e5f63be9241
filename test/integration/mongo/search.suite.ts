import { describe, expect, it } from 'vitest';
import { keyOf } from '../../../src/domain/callback/ids.js';
import { statesOf } from '../../../src/mongo/callbacks/documents.js';
import { CallbackStore } from '../../../src/mongo/callbacks/store.js';
import { searchCallbacks } from '../../../src/mongo/search/callbacks.js';
import { prepareSearch } from '../../../src/mongo/search/indexes.js';
import { acceptedOf, IS_SHARDED, openDatabase, RETENTION_MS, stateOf } from './database.js';

describe('a search among many callbacks', async () => {
  const mongo = await openDatabase();
  await prepareSearch(mongo);
  const store = new CallbackStore(mongo, RETENTION_MS);
  const add = (request, host: string, requestedAt: number, finishedAt = 5000) =>
    store.insert(
      keyOf(request.tenant, request.id),
      acceptedOf(request, { requestedAt }),
      stateOf({ status: 'delivered', host, finishedAt }),
    );

  // These are the oldest, so a walk in the order of time would reach them last.
  const tenant = 'large';
  await Promise.all([
    add({ tenant, id: 'ledger', endpoint: 'ledger', reference: 'INV-5501' }, 'shop.example', 6, 100),
    add({ tenant, id: 'own', reference: 'INV-2026-005501' }, 'shop.example', 5, 200),
    add({ tenant, id: 'port', reference: 'INV-55010' }, 'shop.example:8443', 4),
    add({ tenant, id: 'below', reference: 'old-77777' }, 'pay.shop.example', 3),
    add({ tenant, id: 'internal' }, 'shop.example', 0),
    add({ tenant, id: 'alike' }, 'myshop.example', 2),
    add({ tenant, id: 'pay-88888' }, 'shopxexample', 1),
    ...Array.from({ length: 600 }, (_, n) => {
      const kind = n % 2 ? { tenant, type: 'paid' } : { tenant: 'other', type: 'refunded' };
      return add({ ...kind, id: `pay-${n}`, reference: `order-${n}`, endpoint: 'mail' }, 'mail.example', 1000 + n);
    }),
  ]);
  // An operator has sent it to the merchant's host for one round.
  await statesOf(mongo).updateOne({ id: 'internal' }, { $set: { 'state.ownHost': 'ledger.internal' } });
  await statesOf(mongo).updateOne({ id: 'below' }, { $unset: { orderNumber: true } });

  async function examinedBy(filter) {
    const profile = mongo.db.collection('system.profile', { readConcern: { level: 'local' } });
    await profile.drop().catch(() => {});
    await mongo.db.command({ profile: 2 });
    await searchCallbacks(mongo, filter, { limit: 50 });
    await mongo.db.command({ profile: 0 });
    // The counts that choose an index are left out: they read no documents, and stop at a limit.
    const ran = await profile.find({ 'command.find': 'states' }).toArray();
    return ran.reduce((sum, it) => sum + Math.max(it.keysExamined, it.docsExamined), 0);
  }

  it.each([
    [{ tenant, type: 'refunded' }, '', 10],
    [{ tenant, endpoint: 'ledger' }, 'ledger', 10],
    [{ endpoint: 'ledger' }, 'ledger', 10],
    [{ tenant, urlHost: 'shop.example' }, 'own internal', 10],
    [{ tenant, urlHost: 'shop.example:8443' }, 'port', 10],
    [{ endedFrom: 100, endedTo: 200 }, 'ledger', 10],
    [{ tenant, endedTo: 201 }, 'ledger own', 10],
    [{ reference: 'INV-5501' }, 'ledger', 10],
    [{ reference: 'old-77777' }, 'below', 10],
    // A number also reads the 200 newest ids.
    [{ q: '5501' }, 'ledger own', 220],
    [{ q: '#88888' }, 'pay-88888', 220],
    [{ tenant, to: 1000, visibleHosts: [] }, 'ledger', 20],
    [{ tenant, to: 1000, visibleHosts: ['shop.example'] }, 'ledger own port', 20],
    [{ tenant, to: 1000, visibleHosts: ['*.shop.example'] }, 'ledger below', 20],
  ])('by %j finds "%s", and examines at most %i', async (filter, expected, most) => {
    const { items } = await searchCallbacks(mongo, filter, { limit: 50 });
    expect(items.map(({ id }) => id).join(' ')).toBe(expected);
    if (!IS_SHARDED) expect(await examinedBy(filter)).toBeLessThanOrEqual(most);
  });
});
