import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { Validator } from '@seriousme/openapi-schema-validator';
import { describe, expect, it } from 'vitest';
import { KEYS } from '../../support/service.js';
import { expectProblem, service } from '../modules/shared-service.js';

const keyless = () => service.api.withKey();

const TENANT = '/v1/tenants/{tenant}';
const ENDPOINT = `${TENANT}/endpoints/{endpoint}`;
const lists = ['callbacks', 'replays', 'tiers', 'destinations', 'rejections', 'activity', 'policies', 'key', 'tenants'];
const ROUTES = {
  none: ['/healthz', '/readyz', '/metrics', '/openapi.json'].map((path) => `GET ${path}`),
  read: [
    ...lists.map((name) => `/v1/${name}`),
    '/v1/callbacks/{id}',
    '/v1/replays/{id}',
    TENANT,
    `${TENANT}/endpoints`,
    ENDPOINT,
  ].map((path) => `GET ${path}`),
  operate: [
    'POST /v1/callbacks',
    ...['cancel', 'retry', 'reschedule'].map((action) => `POST /v1/callbacks/{id}/${action}`),
    'POST /v1/replays',
    'DELETE /v1/replays/{id}',
    ...[TENANT, ENDPOINT].flatMap((path) => [`POST ${path}/pause`, `POST ${path}/resume`]),
  ],
  admin: [
    'DELETE /v1/callbacks/{id}',
    ...[TENANT, ENDPOINT].flatMap((path) => ['PUT', 'PATCH', 'DELETE'].map((method) => `${method} ${path}`)),
  ],
};
const SCOPES = Object.keys(ROUTES);
const scoped = Object.entries(ROUTES).flatMap(([scope, routes]) => routes.map((route) => [route, scope]));

describe.concurrent('keys', () => {
  it.each(scoped)('%s needs the scope %s', async (route, needed) => {
    const [method, path] = route.replaceAll(/\{\w+\}/g, 'scoped').split(' ');
    for (const scope of SCOPES) {
      const reply = await service.api.withKey(KEYS[scope]).request(method, path);
      if (SCOPES.indexOf(scope) < SCOPES.indexOf(needed)) expectProblem(reply, scope === 'none' ? 401 : 403);
      else expect([200, 204, 400, 404, 409], reply.text).toContain(reply.status);
    }
  });

  it("tells a key's scope", async () => {
    for (const [scope, key] of Object.entries(KEYS)) {
      expect((await service.api.withKey(key).get('/v1/key')).body).toEqual({ scope });
    }
  });

  it.each([`Bearer ${KEYS.admin}x`, `Bearer ${KEYS.admin.slice(0, -1)}`, 'Bearer ', KEYS.admin, `Basic ${KEYS.admin}`])(
    'refuses the authorization %j',
    async (authorization) => {
      const reply = await keyless().request('GET', '/v1/key', undefined, { authorization });
      expectProblem(reply, 401, /Bearer KEY/);
      expect(reply.headers.get('www-authenticate')).toBe('Bearer');
    },
  );
});

describe.concurrent('/openapi.json', () => {
  it('is valid, and has every route with its scope', async () => {
    const { body } = await keyless().get('/openapi.json');
    const operations = Object.entries<any>(body.paths).flatMap(([path, methods]) =>
      Object.entries<any>(methods).map(([method, operation]) => ({
        route: `${method.toUpperCase()} ${path}`,
        ...operation,
      })),
    );
    const listed = operations.map(({ route, security }) => [route, security[0]?.key[0] ?? 'none']);
    expect(Object.fromEntries(listed)).toEqual(Object.fromEntries(scoped));
    expect(new Set(operations.map(({ operationId }) => operationId)).size).toBe(operations.length);
    for (const { route, parameters } of operations) {
      const named = parameters.filter((it) => it.in === 'path').map(({ name }) => `{${name}}`);
      expect(named).toEqual(route.match(/\{\w+\}/g) ?? []);
    }

    const validator = new Validator();
    expect(await validator.validate(body)).toEqual({ valid: true });
    const { paths } = validator.resolveRefs() as any;
    const [one] = paths['/v1/callbacks'].post.requestBody.content['application/json'].schema.anyOf;
    expect(one.properties.url.type).toBe('string');
  });
});

describe.concurrent('the console', () => {
  it.each(['/', '/callbacks?q=1', '/callbacks/a.b%2Fc?tenant=x', '/replays/new', '/tenants/shop'])(
    'is at %s',
    async (path) => {
      const { status, headers, text } = await keyless().get(path);
      expect([status, headers.get('content-type'), headers.get('cache-control')]).toEqual([
        200,
        'text/html; charset=utf-8',
        'no-store',
      ]);
      expect(text).toContain('<div id="root">');
      expect(headers.get('content-security-policy')).toMatch(
        /^default-src 'self';(?!.*unsafe).*frame-ancestors 'none'/,
      );
      expect(headers.get('x-content-type-options')).toBe('nosniff');
    },
  );

  it('serves the files that its page names, to be cached for good', async () => {
    const files = [...(await keyless().get('/')).text.matchAll(/(?:src|href)="([^"]+)"/g)].map(([, path]) => path);
    expect(files.length).toBeGreaterThan(1);
    for (const path of files) {
      const { status, headers } = await keyless().get(path);
      expect([status, headers.get('cache-control')]).toEqual([200, expect.stringContaining('immutable')]);
      expect(headers.get('content-type')).toMatch(/javascript|css|svg/);
    }
  });

  it.each(['/healthzz', '/v1/nothing', '/assets/gone.js', '/assets/..%2F..%2Fmain.js', '/main.js'])(
    'is not at %s',
    async (path) => {
      expectProblem(await service.api.get(path), 404, /no route GET/);
    },
  );

  it('shows a lost browser its page, with a 404', async () => {
    const reply = await keyless().request('GET', '/nowhere', undefined, { accept: 'text/html' });
    expect([reply.status, reply.text]).toEqual([404, expect.stringContaining('<div id="root">')]);
  });
});

describe.concurrent('problems', () => {
  it('names a method that a route does not have', async () => {
    expectProblem(await service.api.put('/v1/callbacks/x', {}), 404, /no route PUT/);
  });

  it('refuses a query parameter that a route would otherwise ignore', async () => {
    expectProblem(
      await service.api.post('/v1/replays?dryRun=true', { filter: { id: '-' } }),
      400,
      /dryRun: is not a query/,
    );
    expectProblem(await service.api.post('/v1/callbacks?tenant=shop', []), 400, /tenant: is not a query/);
  });

  it.each([
    ['/v1/callbacks', 17, KEYS.admin, 413, '16 MiB'],
    ['/v1/replays', 2, KEYS.admin, 413, '1 MiB'],
    ['/v1/callbacks', 1, 'wrong', 401, 'API key'],
    ['/v1/callbacks', 1, KEYS.read, 403, 'scope'],
    ['/v1/nothing', 1, KEYS.admin, 404, 'no route'],
  ])('refuses a body for %s of %i MiB before it is sent (%#)', async (path, mib, key, status, words) => {
    const headers = { authorization: `Bearer ${key}`, 'content-length': mib * 2 ** 20 };
    const call = request(service.url + path, { method: 'POST', headers });
    call.flushHeaders();
    const [response] = await once(call, 'response');
    expect(await json(response)).toMatchObject({ status, detail: expect.stringContaining(words) });
    call.destroy();
  });

  // Those that are not JSON at their end show that the refusal came without a parse.
  it.each([
    ['/v1/callbacks', `[${'0,'.repeat(8_000_000)}`, 413, /limit of 1000 requests/],
    ['/v1/callbacks', `${'['.repeat(2_000_000)}]oops${']'.repeat(1_999_999)}`, 400, /index 0: .*limit of 1 MiB/],
    ['/v1/replays', '['.repeat(1_000_000), 413, /more than 10000 values/],
    ['/v1/replays', { filter: { status: ','.repeat(1_000_000) } }, 400, /status: is over the limit/],
    ['/v1/replays', { filter: { from: `10:00.${'1'.repeat(1_000_000)}` } }, 400, /from: is over the limit/],
  ])('refuses a body for %s that would be dear to read (%#)', async (path, body, status, detail) => {
    expectProblem(await service.api.post(path, body), status, detail);
  });

  it('does not take an empty tenant for the default one in a change', async () => {
    expectProblem(await service.api.post('/v1/callbacks/x/cancel?tenant='), 400, /tenant: is empty/);
    expectProblem(await service.api.delete('/v1/callbacks/x?tenant='), 400, /tenant: is empty/);
  });

  it('does not quote a body that is not JSON', async () => {
    const reply = await service.api.post('/v1/replays', '{"secret": hunter2}');
    expectProblem(reply, 400, /not JSON/);
    expect(reply.text).not.toContain('hunter2');
  });
});
