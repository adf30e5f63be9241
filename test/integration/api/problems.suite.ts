import { once } from 'node:events';
import { request } from 'node:http';
import { json } from 'node:stream/consumers';
import { describe, expect, it } from 'vitest';
import { KEYS } from '../../support/service.js';
import { expectProblem, service } from '../modules/shared-service.js';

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

  // Some of these bodies are not valid JSON. As the error does not say so, they were refused before being parsed.
  it.each([
    ['/v1/callbacks', `[${'0,'.repeat(8_000_000)}`, 413, /limit of 1000 requests/],
    ['/v1/callbacks', `${'['.repeat(2_000_000)}]oops${']'.repeat(1_999_999)}`, 400, /index 0: .*limit of 1 MiB/],
    ['/v1/replays', '['.repeat(1_000_000), 413, /more than 10000 values/],
    ['/v1/replays', { filter: { status: ','.repeat(1_000_000) } }, 400, /status: is over the limit/],
    ['/v1/replays', { filter: { from: `10:00.${'1'.repeat(1_000_000)}` } }, 400, /from: is over the limit/],
  ])('refuses a body for %s that would be expensive to parse (%#)', async (path, body, status, detail) => {
    expectProblem(await service.api.post(path, body), status, detail);
  });

  it('refuses an empty ?tenant= in a call that changes something, and does not use the default tenant', async () => {
    expectProblem(await service.api.post('/v1/callbacks/x/cancel?tenant='), 400, /tenant: is empty/);
    expectProblem(await service.api.delete('/v1/callbacks/x?tenant='), 400, /tenant: is empty/);
  });

  it('does not quote a body that is not JSON', async () => {
    const reply = await service.api.post('/v1/replays', '{"secret": hunter2}');
    expectProblem(reply, 400, /not JSON/);
    expect(reply.text).not.toContain('hunter2');
  });
});
