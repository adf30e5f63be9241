import { afterAll, expect, it } from 'vitest';
import { OPEN_STATUSES } from '../../../../src/domain/callback/callback.js';
import { contentHash } from '../../../../src/domain/callback/content-hash.js';
import { ENCRYPTION_KEY, readSample, storeSample } from '../../../fixtures/formats/sample.js';
import { startReceiver } from '../../../support/receiver.js';
import { databaseUrl, uniqueName } from '../../../support/servers.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';

const receiver = await startReceiver();
// Nothing in it is due for a minute, so only the migration changes it.
const sample = await readSample(1, receiver.origin, Date.now());
const { requests, states } = sample.collections;
const stored = (id: string) => requests.find(({ accepted }) => accepted?.request.id === id)!.accepted;
const stateOf = (id: string) => states.find((state) => state.id === id)!;

// The sample has no credentials. This gives it some, in the places where format 1 kept them.
const url = receiver.url('/retrying?token=SECRET-1');
const record = {
  id: 'retrying',
  url,
  headers: { authorization: 'SECRET-2' },
  body: 'retrying',
  ladder: ['1m'],
  timeout: '50s',
};
const oldHash = contentHash({
  ...stored('retrying').request,
  url,
  headers: record.headers,
  body: Buffer.from(record.body),
});
Object.assign(stored('retrying').request, { url, headers: Object.entries(record.headers) });
stored('retrying').hash = oldHash;
stateOf('retrying').log[0].url = url;
stateOf('scheduled').state.url = receiver.url('/moved?token=SECRET-3');
const rewriteUrl = { from: 'https://a.example', to: 'https://me:SECRET-4@b.example' };
sample.collections.replays = [{ _id: 'rpl_1', format: 1, status: 'completed', filter: {}, rewriteUrl }];
// An old worker's report, dated ahead so that it stays fresh until the test changes it.
sample.collections.workers = [
  { _id: 'old', format: 1, overdue: [], destinations: [], reportedAt: new Date(Date.now() + 3_600_000) },
];

const prefix = uniqueName();
await storeSample(sample, databaseUrl(prefix));
const service = await startService({ prefix, env: { CALLBACKD_ENCRYPTION_KEY: ENCRYPTION_KEY } });
afterAll(() => Promise.all([service.close(), receiver.close()]));
const { db } = service;

it('a worker stands by, though ready, while a worker of format 1 is running, and starts once that has stopped', async () => {
  await service.produce({ id: 'new', url: receiver.url('/new'), body: '' });
  await until(() => service.logs.some(({ msg }) => msg.startsWith('standing by')));
  // Twice as long as it takes to look for older workers again.
  const since = Date.now();
  await until(async () => (await service.api.get('/readyz')).status === 200 && Date.now() > since + 2000);
  expect([service.logs.filter(({ msg }) => msg === 'joined'), receiver.requests]).toEqual([[], []]);

  await db.collection('workers').updateOne({ format: 1 }, { $set: { reportedAt: new Date(Date.now() - 10_000) } });
  await service.outcome({ id: 'new', status: 'delivered' });
});

it('the migration gives each open callback its destination, and a paused one its parked ticket', async () => {
  await until(() => db.collection<any>('migrations').findOne({ _id: 'format 2' }));
  const open = await db
    .collection('states')
    .find({ status: { $in: OPEN_STATUSES } })
    .toArray();
  expect(Object.fromEntries(open.map(({ id, state }) => [id, state.destination]))).toMatchObject({
    ...Object.fromEntries(
      ['retrying', 'scheduled', 'lane-1', 'lane-2', 'slow'].map((id) => [id, `${receiver.origin} default`]),
    ),
    paused: `${receiver.origin} resting`,
    'fan-out~mail': '4:shop/mail',
  });
  expect(await db.collection('parked').distinct('tenant')).toEqual(['resting']);
});

it('the migration encrypts credentials, after which they are still sent and a repeated request is still recognized', async () => {
  await until(() =>
    db.collection<any>('migrations').findOne({ _id: 'credentials of format 1', doneAt: { $exists: true } }),
  );
  for (const name of ['requests', 'states', 'replays']) {
    expect(JSON.stringify(await db.collection(name).find().toArray())).not.toMatch(new RegExp(`SECRET|${oldHash}`));
  }

  await service.produce(record, { action: 'retry', id: 'retrying' }, { action: 'retry', id: 'scheduled' });
  expect(await receiver.received('/retrying')).toMatchObject([
    { url: '/retrying?token=SECRET-1', headers: record.headers },
  ]);
  expect(await receiver.received('/moved')).toMatchObject([{ url: '/moved?token=SECRET-3' }]);
  expect(await db.collection('rejections').countDocuments()).toBe(0);
});
