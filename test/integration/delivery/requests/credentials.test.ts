import { randomBytes } from 'node:crypto';
import { afterAll, describe, expect, it } from 'vitest';
import { inspectMongo, KEY_CHECK } from '../../../../src/mongo/doctor.js';
import { Vault } from '../../../../src/tenants/vault.js';
import { startReceiver } from '../../../support/receiver.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';

const [OLD, NEW] = [randomBytes(32), randomBytes(32)];
const setting = (...keys: Buffer[]) => keys.map((key) => key.toString('base64')).join();

const receiver = await startReceiver();
const service = await startService({ env: { CALLBACKD_ENCRYPTION_KEY: setting(OLD) } });
afterAll(() => Promise.all([service.close(), receiver.close()]));
const { api } = service;
const commands: string[] = [];
await service.topics.watch(['internal.command'], ({ value }) => commands.push(String(value)));

const withUser = (user: string, url: string) => url.replace('://', `://${user}@`);
const request = (id: string, fields = {}, ...replies: number[]) => ({
  id,
  url: withUser('me:SECRET-1', receiver.url(`/${id}?token=SECRET-2&shop=1`, ...replies)),
  headers: { 'X-Api-Key': 'SECRET-3', 'X-Shop': '42' },
  body: id,
  ...fields,
});
const whole = (id: string) => ({
  url: `/${id}?token=SECRET-2&shop=1`,
  headers: { authorization: `Basic ${btoa('me:SECRET-1')}`, 'x-api-key': 'SECRET-3', 'x-shop': '42' },
});
const storedRequest = (id: string) =>
  until(() => service.db.collection('requests').findOne({ 'accepted.request.id': id }));

async function expectNoSecretStored() {
  for (const collection of await service.db.collections()) {
    expect(JSON.stringify(await collection.find().toArray())).not.toContain('SECRET');
  }
  expect([...commands, ...service.output].join()).not.toContain('SECRET');
}

describe.concurrent("a request's credentials", () => {
  it('reach the receiver at every attempt, and are not stored in the clear', async () => {
    await service.produce(
      request('retried', { ladder: ['100ms'] }, 500, 200),
      { action: 'cancel', id: 'stub' },
      request('stub'),
    );
    await Promise.all([service.outcome({ id: 'retried', status: 'delivered' }), service.outcome('stub')]);
    expect(receiver.at('/retried')).toMatchObject([whole('retried'), whole('retried')]);
    await expectNoSecretStored();
  });

  it('are not in the stored hash, but still distinguish a repeat from a conflict', async () => {
    const other = { headers: { 'X-Api-Key': 'SECRET-4', 'X-Shop': '42' } };
    await service.produce(
      request('hash'),
      request('hash'),
      request('hash', other),
      request('hash', { ...other, tenant: 'b' }),
    );
    await Promise.all([service.outcome({ id: 'hash', reason: 'conflict' }), receiver.received('/hash', 2)]);
    expect(service.outcomes.filter(({ id, status }) => id === 'hash' && status === 'rejected')).toHaveLength(1);
    expect(
      await service.db.collection('requests').distinct('accepted.hash', { 'accepted.request.id': 'hash' }),
    ).toHaveLength(1);
  });

  it("carry over to an operator's new address, whose own credentials are encrypted on Kafka and in MongoDB", async () => {
    await service.produce(request('moved', {}, 410));
    await service.outcome('moved');
    await api.post('/v1/callbacks/moved/retry', {
      url: withUser('you:SECRET-5', receiver.url('/second?token=***', 410)),
    });
    await service.outcome({ id: 'moved', round: 2 });
    const rewriteUrl = { from: receiver.url('/second'), to: receiver.url('/third') };
    await api.post('/v1/replays', { filter: { id: 'moved' }, rewriteUrl });

    const authorization = `Basic ${btoa('you:SECRET-5')}`;
    expect(await receiver.received('/third')).toMatchObject([
      { url: '/third?token=SECRET-2', headers: { authorization } },
    ]);
    await until(() => commands.filter((text) => text.includes('"moved"')).length === 2);
    await expectNoSecretStored();

    await service.outcome({ id: 'moved', round: 3 });
    await api.delete('/v1/callbacks/moved');
    const stored = [await storedRequest('moved'), await service.db.collection('states').findOne({ id: 'moved' })];
    expect(JSON.stringify(stored)).not.toContain('sealed');
  });

  it("that belong to an endpoint replace the mask in an operator's new address", async () => {
    await api.put('/v1/tenants/shop/endpoints/main', { url: receiver.url('/main?token=SECRET-6', 410) });
    await service.produce({ id: 'endpoint', tenant: 'shop', endpoint: 'main', body: '' });
    await service.outcome('endpoint');
    const retry = (url: string) => api.post('/v1/callbacks/endpoint/retry?tenant=shop', { url });

    expect((await retry(receiver.url('/v2?secret=***'))).body).toMatchObject({
      status: 400,
      detail: expect.stringContaining('token'),
    });
    await retry(receiver.url('/v2?token=***'));
    expect(await receiver.received('/v2')).toMatchObject([{ url: '/v2?token=SECRET-6' }]);
  });
});

describe('the encryption key', () => {
  async function restartWith(...keys: Buffer[]) {
    service.env.CALLBACKD_ENCRYPTION_KEY = setting(...keys);
    await service.restart();
  }
  const doctor = async (...keys: Buffer[]) =>
    (await inspectMongo(service.env.CALLBACKD_MONGODB_URL!, new Vault(keys))).find(({ check }) => check === KEY_CHECK)!
      .status;
  const lost = Array.from({ length: 40 }, (_, index) => `lost-${index}`);

  it('that is lost holds back only the callbacks that need it, and spends no attempt', async () => {
    const ids = [...lost, 'rotated', 'rotated-address'];
    await service.produce(...ids.map((id) => request(id, { delay: '1h', ladder: ['1h'] })));
    await Promise.all(ids.map(storedRequest));
    await api.post('/v1/callbacks/rotated-address/retry', {
      url: receiver.url('/new-address?token=SECRET-7', 410, 200),
    });
    await service.outcome('rotated-address');

    await restartWith(NEW);
    expect(await doctor(NEW)).toBe('fail');
    await service.produce(
      ...lost.map((id) => ({ action: 'retry', id })),
      request(lost[0], { delay: '1h', ladder: ['1h'] }),
    );
    await until(() => service.db.collection('parked').findOne());
    await until(() => service.logs.some(({ detail }) => detail?.includes('no key in CALLBACKD_ENCRYPTION_KEY')));
    await service.produce(request('meanwhile'));
    await service.outcome({ id: 'meanwhile', status: 'delivered' });
    expect(receiver.requests.filter(({ text }) => lost.includes(text))).toEqual([]);
    expect(service.outcomes.filter(({ id }) => lost.includes(id))).toEqual([]);
  });

  it('can be dropped once the service has run with a new key listed before it', async () => {
    expect(await doctor(NEW, OLD)).toBe('warn');
    await restartWith(NEW, OLD);
    for (const id of lost) expect(await service.outcome(id)).toMatchObject({ status: 'delivered', attempts: 1 });
    expect(receiver.at(`/${lost[0]}`)).toMatchObject([whole(lost[0])]);
    await until(async () => (await doctor(NEW)) === 'ok', { everyMs: 500 });

    await restartWith(NEW);
    await service.produce({ action: 'retry', id: 'rotated' }, { action: 'retry', id: 'rotated-address' });
    expect(await receiver.received('/rotated')).toMatchObject([whole('rotated')]);
    expect((await receiver.received('/new-address', 2))[1].url).toBe('/new-address?token=SECRET-7');
  });
});
