import { beforeAll, describe, expect, it } from 'vitest';
import { AppModule } from '../../../../src/app/app.module.js';
import { createHttpApp } from '../../../../src/app/http-app.js';
import { loadSettings } from '../../../../src/config/settings.js';
import { portalSession } from '../../../support/portal.js';
import { KEYS } from '../../../support/service.js';
import { ended, expectProblem, receiver, service } from '../shared-service.js';

/** Every route that the role `portal` serves with no session. A new one must be added here on purpose. */
const OPEN_ROUTES = ['GET /healthz', 'GET /portal', 'GET /portal/*', 'GET /portal/brand.json', 'GET /readyz'];
/** These are in the victim's data, and in no reply to any session. */
const PRIVATE =
  /staff-token|staff-key|query-secret|whsec_|internal-note|ratePerSecond|concurrency|allowNetworks|metadata/;

describe('every route of the role portal', () => {
  const routes: { method: string; url: string }[] = [];
  const openRoutes: string[] = [];
  const ids: Record<string, string> = { callbacks: 'victim-pay', endpoints: 'victim-orders' };

  /** Calls each route of the API with the victim's ids, and a body that would be accepted. */
  async function callEach(token: string | undefined, { except = (_method: string) => false } = {}) {
    const replies = [];
    for (const { method, url } of routes.filter((route) => !except(route.method))) {
      const path = url.replace(
        /\/(\w+)\/:\w+/,
        (_, kind) => `/${kind}/${ids[kind] ?? expect.fail(`${url} needs an id`)}`,
      );
      const edit = method === 'PUT' || method === 'PATCH' ? { url: receiver.url('/intruder') } : undefined;
      const body = url.endsWith('/replays') && method === 'POST' ? { from: '2026-01-01' } : edit;
      replies.push({ route: `${method} ${url}`, ...(await service.api.withKey(token).request(method, path, body)) });
    }
    return replies;
  }

  const victimsState = async () => ({
    endpoints: (await service.api.get('/v1/tenants/victim/endpoints')).body,
    callbacks: (await service.api.get('/v1/callbacks?tenant=victim')).body,
    audit: (await service.api.get('/v1/audit?tenant=victim')).body.items.filter(
      ({ actor }) => actor.kind === 'merchant',
    ),
  });

  beforeAll(async () => {
    // The routes come from Fastify itself, so that a new one is tested without anyone having to list it.
    const app = await createHttpApp(await AppModule.forRole('portal', loadSettings(service.env)));
    app
      .getHttpAdapter()
      .getInstance()
      .addHook('onRoute', ({ method, url }) => {
        if (method === 'HEAD') return;
        if (url.startsWith('/portal/v1/')) routes.push({ method: String(method), url });
        else openRoutes.push(`${String(method)} ${url}`);
      });
    await app.init();
    await app.close();

    const signing = { scheme: 'standard-webhooks', secrets: [`whsec_${btoa('a secret for the tests')}`] };
    await service.api.put('/v1/tenants/victim', { signing, ratePerSecond: 500, allowNetworks: ['127.0.0.1'] });
    await service.api.put('/v1/tenants/victim/endpoints/victim-orders', {
      url: receiver.url('/victim?token=query-secret', 200),
      auth: { type: 'bearer', token: 'staff-token' },
      headers: { 'x-api-key': 'staff-key' },
      concurrency: 3,
    });
    await ended({
      id: 'victim-pay',
      tenant: 'victim',
      endpoint: 'victim-orders',
      body: {},
      metadata: { note: 'internal-note' },
    });
    const owner = await portalSession(service, 'victim');
    ids.replays = (await owner.post('/replays', { from: '2026-01-01' })).body.id;
  });

  it('is under /portal/v1, or is one of the few that need no session', () => {
    expect(openRoutes.sort()).toEqual(OPEN_ROUTES);
    expect(routes.length).toBeGreaterThanOrEqual(18);
  });

  it('refuses no token, an API key, an altered token and a revoked one', async () => {
    const [live, revoked] = [await portalSession(service, 'victim'), await portalSession(service, 'victim')];
    expect((await revoked.get('/session')).status).toBe(200);
    expect((await service.api.delete(`/v1/tenants/victim/portal-sessions/${revoked.id}`)).status).toBe(204);
    const altered = live.token.replace(/.(?=.{30}$)/, (letter) => (letter === 'A' ? 'B' : 'A'));
    const codes = [
      [undefined, 'no_session'],
      [KEYS.admin, 'no_session'],
      [altered, 'no_session'],
      [revoked.token, 'session_revoked'],
    ];
    for (const [token, code] of codes) {
      for (const { route, status, body } of await callEach(token))
        expect([status, body.code], route).toEqual([401, code]);
    }
    expect((await live.get('/session')).status).toBe(200);
    expectProblem(await service.api.withKey(live.token).get('/v1/callbacks'), 401);
  });

  it('lets a read-only session change nothing, and shows it nothing private', async () => {
    const before = await victimsState();
    for (const { route, status, text } of await callEach(
      (await portalSession(service, 'victim', { readOnly: true })).token,
    )) {
      expect(status, route).toBe(route.startsWith('GET') ? 200 : 403);
      expect(text, route).not.toMatch(PRIVATE);
    }
    expect(await victimsState()).toEqual(before);
  });

  // `Victim` differs only in case, which a search by staff would overlook.
  it.each(['intruder', 'Victim'])("gives %s a 404 for another tenant's ids, and lists none of them", async (tenant) => {
    const before = await victimsState();
    await service.api.put(`/v1/tenants/${tenant}`, { allowNetworks: ['127.0.0.1'] });
    const intruder = await portalSession(service, tenant, { hosts: ['127.0.0.1'] });
    for (const { route, status, text } of await callEach(intruder.token, { except: (method) => method === 'PUT' })) {
      expect(status, route).toBe(route.includes(':') ? 404 : route.startsWith('GET') ? 200 : 201);
      expect(text, route).not.toContain('victim');
    }
    // A PUT makes the intruder an endpoint of its own with that name.
    for (const { route, body } of await callEach(intruder.token, { except: (method) => method !== 'PUT' })) {
      expect(body, route).toMatchObject({ auth: null, headers: null });
    }
    expectProblem(await intruder.get('/callbacks?tenant=victim'), 400);
    expectProblem(await intruder.get(`/callbacks?replay=${ids.replays}`), 404);
    expect((await intruder.get('/callbacks?q=victim-pay')).body.items).toEqual([]);
    expect(await victimsState()).toEqual(before);
  });
});
