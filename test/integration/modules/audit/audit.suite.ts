import { describe, expect, it } from 'vitest';
import { AppModule } from '../../../../src/app/app.module.js';
import { createHttpApp } from '../../../../src/app/http-app.js';
import { type Role, ROLES } from '../../../../src/app/roles.js';
import { loadSettings } from '../../../../src/config/settings.js';
import { auditPageSchema } from '../../../../src/modules/audit/audit.schemas.js';
import { KEYS } from '../../../support/service.js';
import { expectProblem, pathOf, read, service } from '../shared-service.js';
import { CHANGING_ROUTES, UNRECORDED_ROUTES } from './changing-routes.js';

const entries = async (query: string) => (await read(auditPageSchema, `audit?${query}`)).items;

/** Asks Fastify itself, so that routes which the OpenAPI document leaves out are found too. */
async function routesOf(role: Role): Promise<string[]> {
  const app = await createHttpApp(await AppModule.forRole(role, loadSettings(service.env)));
  const routes: string[] = [];
  const fastify = app.getHttpAdapter().getInstance();
  fastify.addHook('onRoute', ({ method, url }) => void routes.push(...[method].flat().map((it) => `${it} ${url}`)));
  await app.init();
  await app.close();
  return routes;
}

describe.concurrent('the audit log', () => {
  it('has a case in changing-routes.ts for every route of every role that is not a GET', async () => {
    const routes = new Set((await Promise.all((Object.keys(ROLES) as Role[]).map(routesOf))).flat());
    const changing = [...routes].filter((route) => !/^(GET|HEAD) /.test(route));
    expect(changing.sort()).toEqual(Object.keys({ ...CHANGING_ROUTES, ...UNRECORDED_ROUTES }).sort());
    expect(changing.filter((route) => route.includes('/audit'))).toEqual([]);
  });

  const records = async (route: string) => {
    const [action, prepare] = CHANGING_ROUTES[route];
    const tenant = `audited-${Object.keys(CHANGING_ROUTES).indexOf(route)}`;
    const [path, body, key = KEYS.admin] = await prepare(tenant);
    const before = (await entries(`action=${action}&limit=1000`)).map(({ id }) => id);

    const reply = await service.api.withKey(key).request(route.split(' ')[0], path, body);

    expect(reply.status, reply.text).toBeLessThan(300);
    const added = (await entries(`action=${action}&limit=1000`)).filter(({ id }) => !before.includes(id));
    const own = added.filter((entry) => [tenant, null].includes(entry.tenant) && entry.confirmed);
    expect(own).not.toEqual([]);
    if (key === KEYS.admin) expect(own.map(({ actor }) => actor.name)).toContain('CALLBACKD_API_KEY');
  };
  const isGlobal = (route: string) => CHANGING_ROUTES[route][0].startsWith('service.');
  it.each(Object.keys(CHANGING_ROUTES).filter((route) => !isGlobal(route)))('records %s', records);
  it.each(Object.keys(CHANGING_ROUTES).filter(isGlobal))('records %s', { concurrent: false }, records);

  it("shows who moved an endpoint's URL and replaced its token, without either token", async () => {
    const path = '/v1/tenants/audit-moved/endpoints/orders';
    await service.api.put(path, { url: 'https://old.example/', auth: { type: 'bearer', token: 'first-token' } });
    await service.api.patch(path, { url: 'https://new.example/', auth: { type: 'bearer', token: 'second-token' } });

    const masked = { type: 'bearer', token: '***' };
    expect(await entries('tenant=audit-moved&action=endpoint.update')).toEqual([
      {
        id: expect.any(String),
        at: expect.any(String),
        actor: { kind: 'key', name: 'CALLBACKD_API_KEY' },
        action: 'endpoint.update',
        tenant: 'audit-moved',
        target: 'orders',
        changes: {
          url: { from: 'https://old.example/', to: 'https://new.example/' },
          auth: { from: masked, to: masked },
        },
        confirmed: true,
      },
    ]);
    expect(JSON.stringify(await service.db.collection('audit').find().toArray())).not.toMatch(
      /first-token|second-token/,
    );
  });

  it('has no entry for a change that was refused', async () => {
    const tenant = 'audit-refused';
    expectProblem(await service.api.put(`/v1/tenants/${tenant}`, { policy: 'unknown' }), 400);
    expectProblem(await service.api.delete(`/v1/tenants/${tenant}`), 404);
    expectProblem(await service.api.delete(pathOf('unknown', tenant)), 404);
    expectProblem(await service.api.withKey(KEYS.read).post(`/v1/tenants/${tenant}/pause`), 403);
    expect(await entries(`tenant=${tenant}`)).toEqual([]);
  });

  it('makes no change whose entry MongoDB refuses', async () => {
    await service.db.command({ collMod: 'audit', validator: { tenant: { $ne: 'audit-unwritable' } } });
    expectProblem(await service.api.put('/v1/tenants/audit-unwritable', {}), 500);
    expectProblem(await service.api.get('/v1/tenants/audit-unwritable'), 404);
  });

  it('filters by actor, noun and time, and pages newest first', async () => {
    const path = '/v1/tenants/audit-paged';
    await service.api.put(path, {});
    await service.api.withKey(KEYS.operate).post(`${path}/pause`);
    await service.api.put(`${path}/endpoints/orders`, { url: 'https://shop.example/' });
    const actions = async (query: string) => (await entries(`tenant=audit-paged&${query}`)).map(({ action }) => action);

    const first = await read(auditPageSchema, 'audit?tenant=audit-paged&limit=2');
    expect(first.items.map(({ action }) => action)).toEqual(['endpoint.create', 'tenant.pause']);
    expect(await actions(`cursor=${first.next}`)).toEqual(['tenant.create']);
    expect(await actions('actor=CALLBACKD_API_KEY_OPERATE')).toEqual(['tenant.pause']);
    expect(await actions('action=tenant')).toEqual(['tenant.pause', 'tenant.create']);
    expect(await actions(`from=${first.items[1].at}&to=${first.items[0].at}`)).toEqual(['tenant.pause']);
  });
});
