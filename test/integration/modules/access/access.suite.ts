import { describe, expect, it } from 'vitest';
import { KEYS } from '../../../support/service.js';
import { expectProblem, keyless, service } from '../shared-service.js';
import { ROUTE_SCOPES, SCOPES } from './route-scopes.js';

describe.concurrent('keys', () => {
  it.each(ROUTE_SCOPES)('%s needs the scope %s', async (route, needed) => {
    const [method, path] = route.replaceAll(/\{\w+\}/g, 'scoped').split(' ');
    for (const scope of SCOPES) {
      // The invalid body keeps the other tests' callbacks from being paused.
      const body = route === 'POST /v1/pause' ? { invalid: true } : undefined;
      const reply = await service.api.withKey(KEYS[scope]).request(method, path, body);
      if (SCOPES.indexOf(scope) < SCOPES.indexOf(needed === 'send' ? 'operate' : needed))
        expectProblem(reply, scope === 'none' ? 401 : 403);
      else expect([200, 201, 204, 400, 404, 409], reply.text).toContain(reply.status);
    }
  });

  it("GET /v1/key returns the scope of the caller's key", async () => {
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
