import { describe, expect, it } from 'vitest';
import type { TlsIdentity } from '../../../../src/domain/tenant/registration.js';
import { newAuthority } from '../../../support/merchants/authority.js';
import { startSocketReceiver } from '../../../support/merchants/socket-receiver.js';
import { startTlsReceiver } from '../../../support/merchants/tls-receiver.js';
import { startReceiver } from '../../../support/receiver.js';
import { sender, started } from '../test-sender.js';

const send = sender();
const call = (url: string, tls?: TlsIdentity) => send({}, { endpoint: { url, tls } });
const root = await newAuthority();
const stranger = await newAuthority('Stranger');
const intermediate = await root.issue('Intermediate', { authority: true });
const leaf = await intermediate.issue('Shop');
const chain = { cert: leaf.cert + intermediate.cert, key: leaf.key };
const ca = root.cert;

describe('a receiver behind a private authority', () => {
  it.each([
    ['its root', ca],
    ['a bundle with its root', stranger.cert + ca],
    ['the authority that issued it', intermediate.cert],
  ])('is trusted when tls.ca is %s', async (_, trusted) => {
    const receiver = await started(startTlsReceiver(chain));
    expect(await call(receiver.url, { ca: trusted })).toMatchObject({
      kind: 'acknowledged',
      reply: { response: 'ok' },
    });
  });

  it('gets SNI for a host name, and none for an IP address', async () => {
    const receiver = await started(startTlsReceiver(chain));
    await call(`https://localhost:${receiver.port}`, { ca });
    await call(receiver.url, { ca });
    expect(receiver.requests.map(({ servername }) => servername)).toEqual(['localhost', false]);
  });

  it.each([
    ['no intermediate certificate', () => leaf, ca, 'sends no intermediate certificate'],
    ['no tls.ca', () => chain, undefined, 'set tls.ca'],
    ["another's tls.ca", () => chain, stranger.cert, 'set tls.ca'],
    ['an expired certificate', () => root.issue('Shop', { days: -1 }), ca, 'has expired'],
    ["another host's certificate", () => root.issue('Shop', { hosts: ['other.test'] }), ca, 'for another host'],
  ])('gets no request with %s', async (_, identity, trusted, detail) => {
    const receiver = await started(startTlsReceiver(await identity()));
    const result = await call(receiver.url, { ca: trusted });
    expect(result).toEqual({ kind: 'unreachable', error: 'tls_failure', detail: expect.stringContaining(detail) });
    expect(receiver.requests).toEqual([]);
  });

  it("is not reached over another endpoint's connection or session", async () => {
    const receiver = await started(startTlsReceiver(chain));
    expect(await call(receiver.url, { ca })).toMatchObject({ kind: 'acknowledged' });
    expect(await call(receiver.url)).toMatchObject({ error: 'tls_failure' });
  });
});

describe.each(['TLSv1.2', 'TLSv1.3'] as const)('mutual %s', (maxVersion) => {
  it("presents each endpoint's own certificate", async () => {
    const receiver = await started(startTlsReceiver({ ...chain, ca, maxVersion }));
    const [first, second] = [await root.issue('First'), await intermediate.issue('Second')];
    const identities = [first, { ...second, cert: second.cert + intermediate.cert }, first];
    for (const { cert, key } of identities) await call(receiver.url, { ca, cert, key });
    expect(receiver.requests.map(({ client }) => client)).toEqual(['First', 'Second', 'First']);
  });

  it('reports that the receiver wants a client certificate', async () => {
    const receiver = await started(startTlsReceiver({ ...chain, ca, maxVersion }));
    const detail = expect.stringContaining('client certificate');
    expect(await call(receiver.url, { ca })).toMatchObject({ kind: 'unreachable', detail });
    expect(receiver.requests).toEqual([]);
  });

  it('fails with a certificate from an unknown authority', async () => {
    const receiver = await started(startTlsReceiver({ ...chain, ca, maxVersion }));
    const { cert, key } = await stranger.issue('Client');
    expect(await call(receiver.url, { ca, cert, key })).toMatchObject({ kind: 'unreachable' });
    expect(receiver.requests).toEqual([]);
  });
});

it("a token server is called with the endpoint's authority and client certificate", async () => {
  const server = await started(startTlsReceiver({ ...chain, ca }));
  const { cert, key } = await root.issue('Platform');
  const auth = { type: 'oauth2' as const, tokenUrl: server.url, clientId: 'id', clientSecret: 'secret' };
  await send({}, { endpoint: { url: server.url, auth, tls: { ca, cert, key } } });
  expect(server.requests).toMatchObject([{ client: 'Platform', authorization: `Basic ${btoa('id:secret')}` }]);
});

describe('https', () => {
  it('to a plain http port fails with advice to use http', async () => {
    const { port } = await started(startReceiver());
    expect((await call(`https://127.0.0.1:${port}`)).detail).toContain('is the URL meant to be http?');
  });

  it('to a port that stays silent ends with the connect time-out', async () => {
    const { port } = await started(startSocketReceiver([]));
    const result = await send({ url: `https://127.0.0.1:${port}` }, { policy: { connectTimeout: 500 } });
    expect(result).toMatchObject({ error: 'connect_timeout' });
  });
});
