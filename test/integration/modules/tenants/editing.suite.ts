import { Webhook } from 'standardwebhooks';
import { describe, expect, it } from 'vitest';
import { newSecretSchema } from '../../../../src/modules/tenants/rotation.schemas.js';
import { endpointSchema } from '../../../../src/modules/tenants/tenants.schemas.js';
import { checkedBody, ended, expectProblem, receiver, service } from '../shared-service.js';

const write = (method: string, path: string, headers: Record<string, string>, body: object = {}) =>
  service.api.request(method, `/v1/tenants/${path}`, method === 'DELETE' ? undefined : body, headers);

describe.concurrent('If-Match', () => {
  it.each([
    ['a tenant', 'etag-1', {}],
    ['an endpoint', 'etag-2/endpoints/main', { url: 'https://shop.example' }],
  ])('on %s refuses every write after a change by someone else', async (_, path, settings) => {
    const created = await write('PUT', path, { 'if-none-match': '*' }, settings);
    expectProblem(await write('PUT', path, { 'if-none-match': '*' }, settings), 412, 'exists already');
    const stale = { 'if-match': (await service.api.get(`/v1/tenants/${path}`)).headers.get('etag')! };
    expect([created.headers.get('etag'), created.body.etag]).toEqual([stale['if-match'], stale['if-match']]);

    const changed = await write('PATCH', path, { 'if-match': `W/${stale['if-match']}` }, { concurrency: 2 });
    for (const method of ['PUT', 'PATCH', 'DELETE']) {
      expectProblem(await write(method, path, stale, settings), 412, 'has changed since');
    }
    for (const action of ['pause', 'resume', 'rotate-secret', 'rotate-secret/finish']) {
      expectProblem(await write('POST', `${path}/${action}`, stale), 412);
    }
    expect((await service.api.get(`/v1/tenants/${path}`)).body).toEqual(changed.body);

    expect((await write('DELETE', path, { 'if-match': changed.body.etag })).status).toBe(204);
    expectProblem(await write('PUT', path, stale, settings), 412, 'no longer exists');
    await write('PUT', path, {}, settings);
    expectProblem(await write('PATCH', path, stale), 412);
  });

  it('lets exactly one of several writers win', async () => {
    const { etag } = (await write('PUT', 'etag-race', {})).body;
    const writes = [1, 2, 3, 4].map((concurrency) =>
      write('PATCH', 'etag-race', { 'if-match': etag }, { concurrency }),
    );
    expect((await Promise.all(writes)).map(({ status }) => status).toSorted((a, b) => a - b)).toEqual([
      200, 412, 412, 412,
    ]);
  });
});

it("a rotation that is sent twice at once gives one new secret, which signs beside the tenant's", async () => {
  const old = `whsec_${btoa('the secret that the shop has')}`;
  await write('PUT', 'rotating', {}, { signing: { scheme: 'standard-webhooks', secrets: [old] } });
  const path = 'rotating/endpoints/main';
  const { etag } = (await write('PUT', path, {}, { url: receiver.url('/rotating') })).body;
  const rotate = () => write('POST', `${path}/rotate-secret`, { 'idempotency-key': 'once', 'if-match': etag });
  const [first, second] = (await Promise.all([rotate(), rotate()])).map((reply) => checkedBody(newSecretSchema, reply));
  expect(second).toEqual(first);

  await ended({ tenant: 'rotating', endpoint: 'main', body: { order: 1 } });
  const [{ text, headers }] = receiver.at('/rotating');
  for (const secret of [old, first.secret])
    expect(new Webhook(secret).verify(text, headers as any)).toEqual({ order: 1 });

  const finished = checkedBody(endpointSchema, await write('POST', `${path}/rotate-secret/finish`, {}));
  expect(finished.secrets).toMatchObject([{ fingerprint: first.fingerprint, signs: true }]);

  const audit = await service.api.get('/v1/audit?tenant=rotating&action=endpoint');
  expect(audit.body.items).toMatchObject([
    {
      action: 'endpoint.finish-rotation',
      changes: { signing: { from: { secrets: ['***', '***'] }, to: { secrets: ['***'] } } },
    },
    { action: 'endpoint.rotate-secret', changes: { signing: { from: null, to: { secrets: ['***', '***'] } } } },
    { action: 'endpoint.create' },
  ]);
  expect(audit.text).not.toContain('whsec_');
});
