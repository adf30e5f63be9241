import { describe, expect, it } from 'vitest';
import type { Auth } from '../../../src/domain/tenant/registration.js';
import { startOAuthServer } from '../../support/merchants/oauth-server.js';
import { startReceiver } from '../../support/receiver.js';
import { until } from '../../support/until.js';
import { sender, started } from './test-sender.js';

const acknowledged = { kind: 'acknowledged' };

async function setUp(options?: Parameters<typeof startOAuthServer>[0]) {
  const server = await started(startOAuthServer(options));
  const receiver = await started(startReceiver({ otherwise: server.guard }));
  const send = sender();
  const call = (change: Partial<Auth> = {}, request = {}) =>
    send(request, { endpoint: { url: receiver.origin, auth: { ...server.auth, ...change } as Auth } });
  const many = (count: number) => Promise.all(Array.from({ length: count }, () => call()));
  return { server, receiver, call, many };
}

describe.concurrent('an OAuth2 token', () => {
  it('is fetched once for many callers, and cached', async () => {
    const { server, many } = await setUp({ clientId: 'pay:1', clientSecret: 'a+b/c=d%e f&' });
    for (const result of [...(await many(20)), ...(await many(2))]) expect(result).toMatchObject(acknowledged);
    expect(server.issued).toHaveLength(1);
  });

  it('is renewed when it expires, without waiting for a 401', async () => {
    const { server, receiver, call } = await setUp({ lifeSeconds: 2 });
    receiver.url('/', 200);
    await until(async () => (await call()) && server.issued.length === 2, { everyMs: 100 });
    expect(receiver.requests.at(-1)?.headers.authorization).toBe(`Bearer ${server.issued[1]}`);
  });

  it('is renewed on a 401, once for many callers, within the same attempt', async () => {
    const { server, call, many } = await setUp();
    await call();
    await server.revoke(server.issued[0]);
    for (const result of await many(10)) expect(result).toMatchObject(acknowledged);
    expect(server.issued).toHaveLength(2);
  });

  it('that the receiver refuses although it is new fails the attempt', async () => {
    const { receiver, call } = await setUp();
    receiver.url('/', 401);
    expect(await call()).toMatchObject({ error: 'bad_status', reply: { statusCode: 401 } });
    expect(receiver.requests).toHaveLength(1);
  });

  it('is not shared with an endpoint that has a wrong secret', async () => {
    const { receiver, call } = await setUp();
    await call();
    expect(await call({ clientSecret: 'wrong' })).toEqual({
      kind: 'unreachable',
      error: 'auth_failure',
      detail: 'auth.tokenUrl gave no token: it answered 401 invalid_client',
    });
    expect(receiver.requests).toHaveLength(1);
  });

  it('can come from a server that reads the secret only from the form, and writes expires_in as text', async () => {
    const { receiver, call } = await setUp();
    const tokenUrl = receiver.url('/token', ({ text }) =>
      text.includes('client_secret=client-secret') ? { body: '\ufeff{"access_token":"abc","expires_in":"60"}' } : 401,
    );
    receiver.url('/', ({ headers }) => (headers.authorization === 'Bearer abc' ? 200 : 401));
    expect(await call({ tokenUrl })).toMatchObject(acknowledged);
  });

  it('is requested with its audience and resource', async () => {
    const { receiver, call } = await setUp();
    const asked = { audience: 'https://api.shop.example/', resource: 'urn:shop:orders' };
    await call({ tokenUrl: receiver.url('/token', { body: '{"access_token":"abc"}' }), ...asked });
    expect(Object.fromEntries(new URLSearchParams(receiver.at('/token')[0].text))).toEqual({
      grant_type: 'client_credentials',
      scope: 'notify',
      ...asked,
    });
  });

  it('can come from a server that accepts only an unencoded secret in Basic, which the next fetch then tries first', async () => {
    const { receiver, call } = await setUp();
    const clientSecret = 'a+b/c=';
    const tokenUrl = receiver.url('/token', ({ headers }) =>
      headers.authorization === `Basic ${btoa(`platform:${clientSecret}`)}` ? { body: '{"access_token":"abc"}' } : 401,
    );
    receiver.url('/', 200, 401, 200);
    for (let count = 0; count < 2; count++) expect(await call({ tokenUrl, clientSecret })).toMatchObject(acknowledged);
    expect(receiver.at('/token').map(({ status }) => status)).toEqual([401, 200, 200]);
  });

  const error = (status: number, code: string) => ({ status, body: JSON.stringify({ error: code }) });
  it.each([
    [[error(403, 'access_denied')], '403 access_denied'],
    [[error(400, 'invalid_target'), error(401, 'invalid_client')], '400 invalid_target, then 401 invalid_client'],
    [[error(200, 'bad_client')], '200 bad_client'],
    [[error(503, 'down\nfor now')], String.raw`503 down\nfor now`],
    [[error(400, 'wrong: client-secret')], '400 wrong: ***'],
  ])("that the server refuses to issue has the server's error in the detail: %j", async (answers, shown) => {
    const { receiver, call } = await setUp();
    const { detail } = await call({ tokenUrl: receiver.url('/token', ...answers) });
    expect(detail).toBe(`auth.tokenUrl gave no token: it answered ${shown}`);
  });

  it.each([
    ['a page', { body: '<html>' }],
    ['a token with a line break', { body: '{"access_token":"a\\r\\nb: c"}' }],
    ['a redirect', { status: 302, headers: { location: '/' } }],
    ['an error that repeats the secret', { status: 400, body: '{"error":"client-secret"}' }],
    ['nothing', 'hang' as const],
  ])('is not taken from a reply that is %s', async (_, answer) => {
    const { receiver, call } = await setUp();
    const result = await call({ tokenUrl: receiver.url('/token', answer) }, { timeout: '1s' });
    expect(result).toMatchObject({ error: 'auth_failure', detail: expect.not.stringContaining('client-secret') });
    expect(receiver.at('/')).toEqual([]);
  });

  it.each([
    ['the address guard', {}],
    ['allowHosts', { allowNetworks: ['127.0.0.0/8'], allowHosts: ['localhost'] }],
  ])('is not requested from a URL that %s refuses', async (_, tenant) => {
    const { server, receiver } = await setUp();
    const endpoint = { url: `http://localhost:${receiver.port}`, auth: server.auth };
    const result = await sender({ allowNetworks: [] })({}, { tenant, endpoint });
    expect(result).toMatchObject({ error: 'blocked_address', detail: expect.stringContaining('127.0.0.1 is not') });
    expect(server.sockets).toEqual([]);
  });
});
