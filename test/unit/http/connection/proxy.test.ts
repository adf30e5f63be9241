import { createServer } from 'node:http';
import { describe, expect, it } from 'vitest';
import { DnsResolver } from '../../../../src/http/connection/dns-resolver.js';
import { parseResolverConfig } from '../../../../src/http/connection/resolver-config.js';
import { newAuthority } from '../../../support/merchants/authority.js';
import { listen } from '../../../support/merchants/listen.js';
import { startNameServer } from '../../../support/merchants/name-server.js';
import { startProxy } from '../../../support/merchants/proxy.js';
import { reply, startSocketReceiver } from '../../../support/merchants/socket-receiver.js';
import { startTlsReceiver } from '../../../support/merchants/tls-receiver.js';
import { startReceiver } from '../../../support/receiver.js';
import { sender, started } from '../test-sender.js';

const root = await newAuthority();
const receiver = await started(startReceiver());
const secure = await started(startTlsReceiver({ ...(await root.issue('Shop')), ca: root.cert }));
const { cert, key } = await root.issue('Platform');
const endpoint = { url: secure.url, tls: { ca: root.cert, cert, key } };

describe('behind a proxy', () => {
  it('http is forwarded, and the receiver never sees the password of the proxy', async () => {
    const proxy = await started(startProxy('pay:p@ss word'));
    const url = `${receiver.origin}/n?sign=a%2fb`;
    expect(await sender({ proxyUrl: proxy.url })({ url })).toMatchObject({ kind: 'acknowledged' });
    expect(proxy.asked).toEqual([`POST ${url}`]);
    expect(receiver.at('/n')).toMatchObject([{ url: '/n?sign=a%2fb', text: '{}' }]);
    expect(receiver.at('/n')[0].headers).not.toHaveProperty('proxy-authorization');
  });

  it('https goes through one reused tunnel, with mutual TLS from end to end', async () => {
    const proxy = await started(startProxy('pay:pass'));
    const send = sender({ proxyUrl: proxy.url });
    for (let count = 0; count < 3; count++)
      expect(await send({}, { endpoint })).toMatchObject({ kind: 'acknowledged' });
    expect(proxy.asked).toEqual([`CONNECT 127.0.0.1:${secure.port}`]);
    expect(secure.requests.at(-1)?.client).toBe('Platform');
  });

  it('the address guard still checks an address, and a name that resolves here, while the proxy itself may be private', async () => {
    const proxy = await started(startProxy('pay:pass'));
    const send = sender({ proxyUrl: proxy.url, allowNetworks: [] });
    for (const url of [receiver.origin, secure.url, `http://localhost:${receiver.port}`]) {
      expect(await send({ url })).toMatchObject({ error: 'blocked_address' });
    }
    expect(proxy.asked).toEqual([]);
  });

  it('a name that does not resolve here is left to the proxy', async () => {
    const proxy = await started(startSocketReceiver([reply(200)]));
    const nameServer = await started(startNameServer(() => []));
    const names = new DnsResolver([nameServer.address], () => parseResolverConfig('', ''));
    const result = await sender({ proxyUrl: proxy.url, allowNetworks: [] }, names)({ url: 'http://shop.test/n' });
    expect(result).toMatchObject({ kind: 'acknowledged' });
    expect(proxy.requests[0].toString()).toMatch(/^POST http:\/\/shop.test\/n HTTP/);
  });

  it('a proxy that refuses our password, or is down, spends no attempt', async () => {
    const proxy = await startProxy('pay:pass');
    const send = sender({ proxyUrl: proxy.url.replace('pass', 'wrong') });
    const ours = { kind: 'interrupted', detail: expect.stringContaining('CALLBACKD_PROXY_URL') };
    expect([await send({ url: receiver.origin }), await send({}, { endpoint })]).toEqual([ours, ours]);
    proxy.close();
    expect([await send({ url: receiver.origin }), await send({}, { endpoint })]).toEqual([ours, ours]);
  });

  it('a tunnel that the proxy refuses, or never opens, fails the attempt', async () => {
    const refusing = await started(startSocketReceiver([reply(403, 'denied')]));
    expect(await sender({ proxyUrl: refusing.url })({}, { endpoint })).toMatchObject({
      error: 'connection_failed',
      detail: `the proxy answered 403 for 127.0.0.1:${secure.port}`,
    });
    const silent = await started(startSocketReceiver([]));
    const result = await sender({ proxyUrl: silent.url })({}, { endpoint, policy: { connectTimeout: 1000 } });
    expect(result).toMatchObject({ error: 'connect_timeout' });
  });

  it("an error page that repeats the proxy's password is stored without it", async () => {
    const proxy = await started(startSocketReceiver([reply(502, `Basic ${btoa('pay:password')}`)]));
    const result = await sender({ proxyUrl: proxy.url.replace('//', '//pay:password@') })({ url: receiver.origin });
    expect(result.reply.response).toBe('Basic ***');
  });
});

describe.concurrent('a 407 that is not about our password spends an attempt', () => {
  const CHALLENGE = { 'Proxy-Authenticate': 'Basic realm="egress"' };
  const forwarded = { kind: 'refused', error: 'bad_status', reply: { statusCode: 407 } };
  const tunnelled = {
    kind: 'unreachable',
    error: 'connection_failed',
    detail: expect.stringContaining('answered 407'),
  };

  /** Starts a proxy that forwards nothing, and answers each target as `answer` says. */
  async function behindProxy(answer: (target: string) => Buffer) {
    const server = createServer(({ url, socket }) => void socket.end(answer(url!)));
    server.on('connect', ({ url }, socket) => socket.end(answer(url!)));
    return sender({ proxyUrl: (await started(listen(server))).url.replace('//', '//pay:pass@') });
  }

  it('when the proxy forbids a destination with no challenge, as Smokescreen does', async () => {
    const send = await behindProxy(() => reply(407, 'denied', { 'X-Smokescreen-Error': 'denied' }));
    expect([await send({ url: receiver.origin }), await send({}, { endpoint })]).toMatchObject([forwarded, tunnelled]);
  });

  it('when only one destination gets a challenge, whether from the proxy or from the receiver', async () => {
    const send = await behindProxy((target) => (target.includes('127.0.0.1') ? reply(407, '', CHALLENGE) : reply(502)));
    expect([await send({ url: receiver.origin }), await send({}, { endpoint })]).toMatchObject([forwarded, tunnelled]);
  });

  it('when the proxy challenges everything outside its allow-list, once it has served another request', async () => {
    const send = await behindProxy((target) => (target.endsWith('/allowed') ? reply(200) : reply(407, '', CHALLENGE)));
    expect(await send({}, { endpoint })).toMatchObject({ kind: 'interrupted' });
    expect(await send({ url: `${receiver.origin}/allowed` })).toMatchObject({ kind: 'acknowledged' });
    expect(await send({}, { endpoint })).toMatchObject(tunnelled);
  });
});
