import { describe, expect, it } from 'vitest';
import { createdKeySchema, keyListSchema } from '../../../../src/modules/access/access.schemas.js';
import { until } from '../../../support/until.js';
import { commandLine } from '../../cli/run.js';
import { checkedBody, expectProblem, read, readUntil, receiver, service } from '../shared-service.js';
import { ROUTE_SCOPES } from './route-scopes.js';

const create = async (fields) => checkedBody(createdKeySchema, await service.api.post('/v1/keys', fields), 201);
const statusOf = async (key: string) => (await service.api.withKey(key).get('/v1/policies')).status;
const entriesOf = async (query: string) => (await service.api.get(`/v1/audit?${query}`)).body.items;

describe.concurrent('a stored key', () => {
  it('works at once, under its name, and is kept nowhere', async () => {
    const { id, key } = await create({ name: ' ann ', role: 'operate' });
    expect((await read(keyListSchema, 'keys')).items).toContainEqual(
      expect.objectContaining({ id, name: 'ann', lastUsedAt: null }),
    );

    await service.api.withKey(key).post('/v1/tenants/keyed/pause');
    await service.api.withKey(key).post('/v1/callbacks', { id: 'by-ann', tenant: 'keyed', url: receiver.url('/ann') });

    expect(await entriesOf('actor=ann')).toMatchObject([
      { action: 'callback.send', tenant: 'keyed', target: 'by-ann' },
      { action: 'tenant.pause' },
    ]);
    await readUntil(keyListSchema, 'keys', ({ items }) => items.find((it) => it.id === id).lastUsedAt);
    const stored = await Promise.all(['keys', 'audit'].map((name) => service.db.collection(name).find().toArray()));
    expect(JSON.stringify([stored, service.output])).not.toContain(key);
  });

  it('is refused once it is revoked, here or by another instance', async () => {
    const [here, elsewhere] = await Promise.all(['here', 'elsewhere'].map((name) => create({ name, role: 'read' })));
    expect([await statusOf(here.key), await statusOf(elsewhere.key)]).toEqual([200, 200]);

    await service.api.delete(`/v1/keys/${here.id}`);
    expect(await statusOf(here.key)).toBe(401);
    expectProblem(await service.api.delete(`/v1/keys/${here.id}`), 404);
    await service.db.collection('keys').deleteOne({ _id: elsewhere.id });
    await until(async () => (await statusOf(elsewhere.key)) === 401);
  });

  it('is made once, if the call is repeated after a lost reply', async () => {
    const call = () =>
      service.api.request('POST', '/v1/keys', { name: 'twice', role: 'read' }, { 'idempotency-key': 'one-action' });
    const { id } = (await call()).body;
    expectProblem(await call(), 409, id);
    expect((await read(keyListSchema, 'keys')).items.filter(({ name }) => name === 'twice')).toHaveLength(1);
  });

  it('is refused once it has expired', async () => {
    const { id, key } = await create({ name: 'brief', role: 'read', expiresAt: '2999-01-01' });
    expect(await statusOf(key)).toBe(200);
    await service.db.collection('keys').updateOne({ _id: id }, { $set: { expiresAt: Date.now() } });
    await until(async () => (await statusOf(key)) === 401);
    expectProblem(await service.api.withKey(key).get('/v1/key'), 401, /expired at/);
  });

  it('with the role send may send, and call no other route', async () => {
    const api = service.api.withKey((await create({ name: 'checkout', role: 'send' })).key);
    for (const id of ['sent-1', 'sent-2']) {
      expect((await api.post('/v1/callbacks', { id, tenant: 'sender', url: receiver.url('/sent') })).status).toBe(202);
    }
    const others = ROUTE_SCOPES.filter(([, scope]) => ['read', 'operate', 'admin'].includes(scope)).map(
      ([route]) => route,
    );
    for (const route of [...others, 'POST /v1/session']) {
      const [method, path] = route.replaceAll(/\{\w+\}/g, 'scoped').split(' ');
      expectProblem(await api.request(method, path), 403);
    }
    expect((await until(async () => (await entriesOf('actor=checkout'))[0])).action).toBe('callback.stream');
  });

  it.each([
    [{ name: ' ' }, /name: is empty/],
    [{ name: 'callbackd_api_key' }, /name: must not start/],
    [{ name: 'a\nb' }, /name: has a control/],
    [{ role: 'root' }, /role: must be one of/],
    [{ expiresAt: '2020-01-01' }, /expiresAt: must be in the future/],
    [{ expiresAt: '2999-01-01 10:00' }, /^expiresAt: [^;]*time zone/],
  ])('is not made with %j', async (fields, detail) => {
    expectProblem(await service.api.post('/v1/keys', { name: 'x', role: 'read', ...fields }), 400, detail);
  });

  it('is made by the command line with no key at all, and then manages keys there', async () => {
    const callbackd = commandLine(service);
    const env = {
      CALLBACKD_API_KEY: undefined,
      CALLBACKD_API_KEY_OPERATE: undefined,
      CALLBACKD_API_KEY_READ: undefined,
    };
    const first = await callbackd('keys create first --role admin --expires 90d', { env });
    expect(first).toMatchObject({ code: 0, stdout: expect.stringMatching(/^cbk_\S+\n$/) });
    const withFirst = { env: { ...env, CALLBACKD_API_KEY: first.stdout.trim() } };
    const { key } = await create({ name: 'script', role: 'send' });

    const [listed, sent] = await Promise.all([
      callbackd('keys list', withFirst),
      callbackd(`send ${receiver.url('/script')} --id by-script -t sender`, {
        env: { ...env, CALLBACKD_API_KEY: key },
      }),
    ]);
    expect(listed.stdout).toMatch(/first +admin .* in (90d|89d23h) +command line: /);
    expect(sent.code, sent.stderr).toBe(0);
    expect((await callbackd('keys revoke script', withFirst)).code).toBe(0);
    expect(await entriesOf('actor=first')).toMatchObject([
      { action: 'key.revoke', changes: { name: { from: 'script' } } },
    ]);
    expect(await entriesOf('action=key.create&limit=1000')).toContainEqual(
      expect.objectContaining({
        actor: { kind: 'system', name: expect.stringMatching(/^command line/) },
        confirmed: true,
      }),
    );
  });
});
