import { portalSession } from '../../../support/portal.js';
import { until } from '../../../support/until.js';
import { ended, pathOf, receiver, service } from '../shared-service.js';

/** `key` is for a route that the admin's key may not call. */
type Call = [path: string, body?: unknown, key?: string];

const tenantPath = (tenant: string) => `/v1/tenants/${tenant}`;
const endpointPath = (tenant: string) => `${tenantPath(tenant)}/endpoints/orders`;
const ENDPOINT = { url: 'https://shop.example/orders' };

const storedKey = async (name: string) => (await service.api.post('/v1/keys', { name, role: 'operate' })).body;

/** Registers the tenant with its endpoint, and returns `call`. */
async function registered(tenant: string, ...call: Call): Promise<Call> {
  await service.api.put(endpointPath(tenant), ENDPOINT);
  return call;
}

async function paused(tenant: string, path: string): Promise<Call> {
  await service.api.post(...(await registered(tenant, `${path}/pause`)));
  return [`${path}/resume`];
}

async function rotating(tenant: string, path: string): Promise<Call> {
  await registered(tenant, path);
  for (const _ of ['old', 'new']) await service.api.post(`${path}/rotate-secret`);
  return [`${path}/rotate-secret/finish`];
}

async function onEnded(tenant: string, action?: string): Promise<Call> {
  await ended({ id: 'pay-1', tenant, url: receiver.url(`/${tenant}`, 200) });
  return [pathOf('pay-1', tenant, action)];
}

async function onScheduled(tenant: string, action: string, body?: unknown): Promise<Call> {
  await service.api.post('/v1/callbacks', { id: 'pay-1', tenant, url: receiver.url(`/${tenant}`, 200), delay: '1h' });
  await until(async () => (await service.api.get(pathOf('pay-1', tenant))).status === 200);
  return [pathOf('pay-1', tenant, action), body];
}

/** Returns the body that starts a replay of two callbacks, too slowly to finish during the test. */
async function slowReplay(tenant: string) {
  await Promise.all(['a', 'b'].map((id) => ended({ id, tenant, url: receiver.url(`/${tenant}`, 200) })));
  return { filter: { tenant, status: 'delivered' }, ratePerSecond: 0.01 };
}

/** Calls a path of the portal as a merchant that has the endpoint `orders`, and a callback `pay-1` to it. */
const asMerchant =
  (path: string, body?: unknown, before?: string) =>
  async (tenant: string): Promise<Call> => {
    await service.api.put(tenantPath(tenant), { allowNetworks: ['127.0.0.1'] });
    await service.api.put(endpointPath(tenant), { url: receiver.url(`/${tenant}`, 200) });
    if (path.includes('pay-1')) await ended({ id: 'pay-1', tenant, endpoint: 'orders' });
    const portal = await portalSession(service, tenant);
    if (before) await portal.post(before);
    return [`/portal/v1${path}`, typeof body === 'function' ? body() : body, portal.token];
  };
const ORDERS = '/endpoints/orders';

/**
 * Every route that is not a GET, with the action that it must record, and a function that prepares a call of it which
 * succeeds. The function gets a tenant name of its own. Add a line here for each new route.
 */
export const CHANGING_ROUTES: Record<string, [action: string, prepare: (tenant: string) => Call | Promise<Call>]> = {
  'POST /v1/keys': ['key.create', (name) => ['/v1/keys', { name, role: 'read' }]],
  'DELETE /v1/keys/:id': ['key.revoke', async (name) => [`/v1/keys/${(await storedKey(name)).id}`]],
  'POST /v1/session': ['session.start', () => ['/v1/session']],

  // A key of the environment has no entries after its sixtieth call in an hour, so this uses a stored one.
  'POST /v1/callbacks': [
    'callback.send',
    async (tenant) => ['/v1/callbacks', { tenant, url: receiver.url(`/${tenant}`) }, (await storedKey(tenant)).key],
  ],
  'POST /v1/callbacks/:id/cancel': ['callback.cancel', (tenant) => onScheduled(tenant, 'cancel')],
  'POST /v1/callbacks/:id/retry': ['callback.retry', (tenant) => onEnded(tenant, 'retry')],
  'POST /v1/callbacks/:id/reschedule': [
    'callback.reschedule',
    (tenant) => onScheduled(tenant, 'reschedule', { delay: '2h' }),
  ],
  'DELETE /v1/callbacks/:id': ['callback.erase', (tenant) => onEnded(tenant)],

  'POST /v1/replays': ['replay.start', async (tenant) => ['/v1/replays', { filter: { tenant, status: 'failed' } }]],
  'DELETE /v1/replays/:id': [
    'replay.stop',
    async (tenant) => [`/v1/replays/${(await service.api.post('/v1/replays', await slowReplay(tenant))).body.id}`],
  ],

  'POST /v1/tenant-settings': ['tenant.create', (tenant) => ['/v1/tenant-settings', { items: [{ tenant }] }]],
  'POST /v1/erasures': ['erasure.start', (tenant) => ['/v1/erasures', { filter: { tenant } }]],
  'DELETE /v1/erasures/:id': [
    'erasure.stop',
    async (tenant) => {
      await onScheduled(tenant, '');
      return [`/v1/erasures/${(await service.api.post('/v1/erasures', { filter: { tenant } })).body.id}`];
    },
  ],

  'POST /v1/tenants/:tenant/portal-sessions': [
    'portal-session.create',
    (tenant) => [`${tenantPath(tenant)}/portal-sessions`],
  ],
  'DELETE /v1/tenants/:tenant/portal-sessions': [
    'portal-session.revoke',
    (tenant) => portalSession(service, tenant).then(() => [`${tenantPath(tenant)}/portal-sessions`]),
  ],
  'DELETE /v1/tenants/:tenant/portal-sessions/:id': [
    'portal-session.revoke',
    (tenant) => portalSession(service, tenant).then(({ id }) => [`${tenantPath(tenant)}/portal-sessions/${id}`]),
  ],
  'POST /portal/v1/callbacks/:id/retry': ['callback.retry', asMerchant('/callbacks/pay-1/retry')],
  'POST /portal/v1/replays': ['replay.start', asMerchant('/replays', { from: '2026-01-01' })],
  'PUT /portal/v1/endpoints/:name': ['endpoint.create', asMerchant('/endpoints/new', () => ({ url: receiver.origin }))],
  'PATCH /portal/v1/endpoints/:name': ['endpoint.update', asMerchant(ORDERS, { types: ['refund.*'] })],
  'DELETE /portal/v1/endpoints/:name': ['endpoint.delete', asMerchant(ORDERS)],
  'POST /portal/v1/endpoints/:name/pause': ['endpoint.pause', asMerchant(`${ORDERS}/pause`)],
  'POST /portal/v1/endpoints/:name/resume': [
    'endpoint.resume',
    asMerchant(`${ORDERS}/resume`, undefined, `${ORDERS}/pause`),
  ],
  'POST /portal/v1/endpoints/:name/test': ['callback.send', asMerchant(`${ORDERS}/test`)],
  'POST /portal/v1/endpoints/:name/rotate-secret': ['endpoint.rotate-secret', asMerchant(`${ORDERS}/rotate-secret`)],
  'POST /portal/v1/endpoints/:name/rotate-secret/finish': [
    'endpoint.finish-rotation',
    async (tenant) => {
      const call = await asMerchant(`${ORDERS}/rotate-secret/finish`, undefined, `${ORDERS}/rotate-secret`)(tenant);
      await service.api.post(`${endpointPath(tenant)}/rotate-secret`);
      return call;
    },
  ],

  // These two change the whole service, so the suite calls them in this order, with no other test beside them.
  'POST /v1/pause': ['service.pause', () => ['/v1/pause']],
  'POST /v1/resume': ['service.resume', () => ['/v1/resume']],

  'PUT /v1/tenants/:tenant': ['tenant.create', (tenant) => [tenantPath(tenant), {}]],
  'PATCH /v1/tenants/:tenant': [
    'tenant.update',
    (tenant) => registered(tenant, tenantPath(tenant), { concurrency: 2 }),
  ],
  'DELETE /v1/tenants/:tenant': ['tenant.delete', (tenant) => registered(tenant, tenantPath(tenant))],
  'POST /v1/tenants/:tenant/pause': ['tenant.pause', (tenant) => [`${tenantPath(tenant)}/pause`]],
  'POST /v1/tenants/:tenant/resume': ['tenant.resume', (tenant) => paused(tenant, tenantPath(tenant))],

  'POST /v1/tenants/:tenant/rotate-secret': [
    'tenant.rotate-secret',
    (tenant) => registered(tenant, `${tenantPath(tenant)}/rotate-secret`),
  ],
  'POST /v1/tenants/:tenant/rotate-secret/finish': [
    'tenant.finish-rotation',
    (tenant) => rotating(tenant, tenantPath(tenant)),
  ],
  'POST /v1/tenants/:tenant/endpoints/:endpoint/rotate-secret': [
    'endpoint.rotate-secret',
    (tenant) => registered(tenant, `${endpointPath(tenant)}/rotate-secret`),
  ],
  'POST /v1/tenants/:tenant/endpoints/:endpoint/rotate-secret/finish': [
    'endpoint.finish-rotation',
    (tenant) => rotating(tenant, endpointPath(tenant)),
  ],

  'PUT /v1/tenants/:tenant/endpoints/:endpoint': ['endpoint.create', (tenant) => [endpointPath(tenant), ENDPOINT]],
  'PATCH /v1/tenants/:tenant/endpoints/:endpoint': [
    'endpoint.update',
    (tenant) => registered(tenant, endpointPath(tenant), { concurrency: 2 }),
  ],
  'DELETE /v1/tenants/:tenant/endpoints/:endpoint': [
    'endpoint.delete',
    (tenant) => registered(tenant, endpointPath(tenant)),
  ],
  'POST /v1/tenants/:tenant/endpoints/:endpoint/pause': [
    'endpoint.pause',
    (tenant) => registered(tenant, `${endpointPath(tenant)}/pause`),
  ],
  'POST /v1/tenants/:tenant/endpoints/:endpoint/resume': [
    'endpoint.resume',
    (tenant) => paused(tenant, endpointPath(tenant)),
  ],
};

/** The routes that are not a GET and yet write no entry when a key calls them, each with the reason. */
export const UNRECORDED_ROUTES: Record<string, string> = {
  'DELETE /v1/session': 'It takes a cookie and no key. sessions.suite.ts checks its entry',
};
