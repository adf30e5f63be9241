// Every route with the scope that it needs, written out by hand so that the tests don't rely on the source for it.
const TENANT = '/v1/tenants/{tenant}';
const ENDPOINT = `${TENANT}/endpoints/{endpoint}`;
const lists = ['callbacks', 'replays', 'tiers', 'destinations', 'rejections', 'activity', 'policies', 'key', 'tenants'];
const ROUTES = {
  none: ['/healthz', '/readyz', '/statusz', '/metrics', '/openapi.json'].map((path) => `GET ${path}`),
  read: [
    ...lists.map((name) => `/v1/${name}`),
    '/v1/audit',
    '/v1/pause',
    '/v1/callbacks/{id}',
    '/v1/replays/{id}',
    '/v1/erasures',
    '/v1/erasures/{id}',
    TENANT,
    `${TENANT}/endpoints`,
    ENDPOINT,
    `${TENANT}/open-callbacks`,
    `${ENDPOINT}/open-callbacks`,
    '/v1/tenant-settings',
  ].map((path) => `GET ${path}`),
  send: ['POST /v1/callbacks'],
  operate: [
    ...['cancel', 'retry', 'reschedule'].map((action) => `POST /v1/callbacks/{id}/${action}`),
    'POST /v1/pause',
    'POST /v1/resume',
    'POST /v1/replays',
    'DELETE /v1/replays/{id}',
    ...[TENANT, ENDPOINT].flatMap((path) => [`POST ${path}/pause`, `POST ${path}/resume`]),
  ],
  admin: [
    'GET /v1/keys',
    'POST /v1/keys',
    'DELETE /v1/keys/{id}',
    `POST ${TENANT}/portal-sessions`,
    `DELETE ${TENANT}/portal-sessions`,
    `DELETE ${TENANT}/portal-sessions/{id}`,
    'DELETE /v1/callbacks/{id}',
    'POST /v1/tenant-settings',
    'POST /v1/erasures',
    'DELETE /v1/erasures/{id}',
    ...[TENANT, ENDPOINT].flatMap((path) => ['PUT', 'PATCH', 'DELETE'].map((method) => `${method} ${path}`)),
    ...[TENANT, ENDPOINT].flatMap((path) => [`POST ${path}/rotate-secret`, `POST ${path}/rotate-secret/finish`]),
  ],
};
/** No key of the environment has the role `send`, so keys.suite.ts tests that one. */
export const SCOPES = Object.keys(ROUTES).filter((scope) => scope !== 'send');
export const ROUTE_SCOPES = Object.entries(ROUTES).flatMap(([scope, routes]) => routes.map((route) => [route, scope]));
