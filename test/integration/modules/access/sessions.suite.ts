import { describe, expect, it } from 'vitest';
import { until } from '../../../support/until.js';
import { expectProblem, keyless, service } from '../shared-service.js';

const CONSOLE = { 'callbackd-idle-ms': '0' };

/** Signs in with a key of that name. */
async function signIn(name: string, headers = {}) {
  const { key } = (await service.api.post('/v1/keys', { name, role: 'operate' })).body;
  const reply = await service.api.withKey(key).request('POST', '/v1/session', undefined, headers);
  const setCookie = reply.headers.get('set-cookie')!;
  const [{ target: _id }] = (await service.api.get(`/v1/audit?actor=${name}&action=session.start`)).body.items;
  const call = (method, path, more = {}) =>
    keyless().request(method, path, undefined, { cookie: setCookie.split(';')[0], ...more });
  return { setCookie, call, filter: { _id } };
}

describe.concurrent('a session', () => {
  it('has a cookie that is Secure if the console is on https', async () => {
    const { setCookie } = await signIn('secure', { origin: 'https://ops.example' });
    expect(setCookie).toMatch(/^callbackd_session=[^;]+; Path=\/; HttpOnly; Secure; SameSite=Strict$/);
  });

  it("changes something only from the console's own origin, and within its role", async () => {
    const { call } = await signIn('origins');
    const pause = '/v1/tenants/session-origins/pause';
    for (const headers of [{}, { 'sec-fetch-site': 'same-site' }, { 'sec-fetch-site': 'cross-site', ...CONSOLE }]) {
      expectProblem(await call('POST', pause, headers), 403, /own pages/);
      expectProblem(await call('DELETE', '/v1/session', headers), 403, /own pages/);
    }
    expect((await call('POST', pause, CONSOLE)).status).toBe(200);
    expect((await call('POST', pause, { 'sec-fetch-site': 'same-origin' })).status).toBe(200);
    expectProblem(await call('GET', '/v1/keys'), 403, /scope is admin/);
    expectProblem(await call('POST', '/v1/session', CONSOLE), 403, /Only an API key/);
  });

  it('ends at sign-out, also for a copy of its cookie', async () => {
    const { call } = await signIn('leaver');
    expect((await call('GET', '/v1/session')).body).toEqual({ kind: 'key', name: 'leaver', role: 'operate' });
    expect((await call('DELETE', '/v1/session', CONSOLE)).headers.get('set-cookie')).toContain('Max-Age=0');
    expectProblem(await call('GET', '/v1/tenants'), 401, /has ended/);
    expect((await service.api.get('/v1/audit?actor=leaver&action=session.end')).body.items).toHaveLength(1);
  });

  it('is kept alive by its user, and ends after an idle hour', async () => {
    const { call, filter } = await signIn('idler');
    const sessions = service.db.collection('sessions');
    const now = Date.now();
    await sessions.updateOne(filter, { $set: { activeAt: now - 59 * 60_000 } });
    expect((await call('GET', '/v1/tenants', CONSOLE)).status).toBe(200);
    await until(async () => (await sessions.findOne(filter))!.activeAt >= now);
    await sessions.updateOne(filter, { $set: { activeAt: now - 60 * 60_000 } });
    expectProblem(await call('GET', '/v1/tenants', CONSOLE), 401, /has ended/);
  });

  it('is not made up', async () => {
    const { call, setCookie } = await signIn('forged');
    for (const cookie of ['callbackd_session=x', 'callbackd_session=%', setCookie.split(';')[0].slice(0, -4)]) {
      expectProblem(await call('GET', '/v1/tenants', { cookie }), 401);
    }
  });
});
