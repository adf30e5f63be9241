import { createHmac } from 'node:crypto';
import { afterAll, describe, expect, it } from 'vitest';
import { FORMAT } from '../../../../src/mongo/callbacks/documents.js';
import {
  DELIVERED,
  ENCRYPTION_KEY,
  LARGE_BODY,
  readSample,
  type Sample,
  SIGNING_SECRET,
  storeSample,
  TOKEN,
} from '../../../fixtures/formats/sample.js';
import { startReceiver } from '../../../support/receiver.js';
import { databaseUrl, uniqueName } from '../../../support/servers.js';
import { until } from '../../../support/until.js';
import { startService } from '../../../support/service.js';

/** What a later release may write: a higher format number, and more fields at every level. */
function fromALaterRelease({ collections, tickets }: Sample) {
  const news = { format: FORMAT + 1, later: 'kept' };
  for (const document of Object.values(collections).flat()) {
    Object.assign(document, news);
    const { state, first, accepted } = document;
    for (const part of [state, first, accepted, accepted?.request, accepted?.policy])
      if (typeof part === 'object') part.later = 'kept';
  }
  for (const { value } of tickets) Object.assign(value, news);
}

const SAMPLES = [
  ...Array.from({ length: FORMAT }, (_, index) => ({ name: `format ${index + 1}`, format: index + 1, isLater: false })),
  { name: 'a later format', format: FORMAT, isLater: true },
];

describe.concurrent.each(SAMPLES)('what was stored in $name', async ({ format, isLater }) => {
  const receiver = await startReceiver();
  // Everything in it has just fallen due, so the stored tickets trigger it a minute before the reconciler would.
  const sample = await readSample(format, receiver.origin, Date.now() - 65_000);
  if (isLater) fromALaterRelease(sample);
  const prefix = uniqueName();
  await storeSample(sample, databaseUrl(prefix));

  const service = await startService({ prefix, env: { CALLBACKD_ENCRYPTION_KEY: ENCRYPTION_KEY } });
  afterAll(() => Promise.all([service.close(), receiver.close()]));
  for (const name of ['ledger', 'mail'])
    await service.api.patch(`/v1/tenants/shop/endpoints/${name}`, { url: receiver.url(`/${name}`) });
  await service.api.post('/v1/tenants/shop/resume');
  for (const { topic, key, value } of sample.tickets)
    await service.topics.send(topic, [{ key, value: JSON.stringify(value) }]);

  it('continues its retries where it left off', async () => {
    expect(await service.outcome('retrying')).toMatchObject({ status: 'delivered', round: 1, attempts: 2 });
    expect(receiver.at('/retrying')).toMatchObject([
      { text: 'retrying', headers: { 'x-shop': '42', 'callbackd-attempt': '2' } },
    ]);
    const { body } = await service.api.get('/v1/callbacks/retrying');
    expect(body.attempts).toMatchObject([{ statusCode: 500 }, { statusCode: 200 }]);
  });

  it.runIf(format > 1)('still accepts its stored key, and shows its audit log', async () => {
    const { body } = await service.api.withKey(sample.apiKey).get('/v1/audit?action=key.create');
    expect(body.items).toMatchObject([{ action: 'key.create', changes: { role: { to: 'read' } } }]);
  });

  it('is sent at its time, with its large body', async () => {
    await service.outcome({ id: 'scheduled', status: 'delivered' });
    expect(receiver.at('/scheduled')).toMatchObject([{ text: LARGE_BODY }]);
  });

  it('has its claims taken over, with no attempt spent', async () => {
    await service.produce({ action: 'retry', id: 'first-claim' });
    for (const id of ['slow', 'first-claim'])
      expect(await service.outcome(id)).toMatchObject({ status: 'delivered', attempts: 1 });
  });

  it('keeps its order in a lane', async () => {
    await service.outcome({ id: 'lane-2', status: 'delivered' });
    expect(receiver.requests.map(({ text }) => text).filter((text) => text.startsWith('lane'))).toEqual([
      'lane-1',
      'lane-2',
    ]);
  });

  it('waits for its tenant to be resumed', async () => {
    await Promise.all([service.outcome('retrying'), format > 1 && service.outcome('expiring')]);
    expect(receiver.at('/paused')).toEqual([]);
    await service.api.post('/v1/tenants/resting/resume');
    await service.outcome({ id: 'paused', status: 'delivered' });
  });

  it('fans out, signed with the stored secret', async () => {
    for (const name of ['ledger', 'mail']) await service.outcome({ id: `fan-out~${name}`, status: 'delivered' });
    const signature = `sha256=${createHmac('sha256', SIGNING_SECRET).update('fan-out').digest('hex')}`;
    expect(receiver.at('/mail')).toMatchObject([{ headers: { 'x-hub-signature-256': signature } }]);
  });

  it('is found by its endpoint', async () => {
    const found = async () => (await service.api.get('/v1/callbacks?tenant=shop&endpoint=mail')).body.items[0];
    expect(await until(found)).toMatchObject({ id: 'fan-out~mail' });
  });

  it('still cancels a request that comes after its cancel', async () => {
    await service.produce({ id: 'stub', url: receiver.url('/stub'), body: '' });
    expect(await service.outcome('stub')).toMatchObject({ status: 'cancelled', attempts: 0 });
  });

  it('still recognizes a repeated request, and can be retried', async () => {
    await service.produce(DELIVERED, { action: 'retry', tenant: 'shop', id: 'delivered' });
    await service.outcome({ id: 'delivered', round: 2, status: 'delivered', totalAttempts: 2 });
    expect(receiver.requests.filter(({ text }) => text === '{"amount":10}')).toHaveLength(1);
    expect(service.rejected).toEqual([]);
  });

  if (format === 1) return;
  it('is sent with its encrypted credentials', async () => {
    await service.outcome({ id: 'credentials', status: 'delivered', attempts: 2 });
    expect(receiver.at('/credentials')).toMatchObject([
      { url: `/credentials?token=${TOKEN}`, headers: { 'x-api-key': TOKEN } },
    ]);
  });

  it("is taken from its destination's backlog", async () => {
    expect(await service.outcome('has-no-room')).toMatchObject({ status: 'delivered', attempts: 1 });
  });

  it('expires while it is parked', async () => {
    expect(await service.outcome('expiring')).toMatchObject({ status: 'expired', attempts: 0 });
  });

  if (!isLater) return;
  it('keeps its format number and the fields that this release does not know', async () => {
    await service.outcome('retrying');
    expect(await service.db.collection('states').findOne({ id: 'retrying' })).toMatchObject({
      format: FORMAT + 1,
      later: 'kept',
      state: { status: 'delivered', later: 'kept' },
    });
  });
});
