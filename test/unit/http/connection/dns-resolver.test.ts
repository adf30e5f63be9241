import { describe, expect, it } from 'vitest';
import { DnsResolver } from '../../../../src/http/connection/dns-resolver.js';
import { candidatesFor, parseResolverConfig } from '../../../../src/http/connection/resolver-config.js';
import { startNameServer } from '../../../support/merchants/name-server.js';
import { reply, startSocketReceiver } from '../../../support/merchants/socket-receiver.js';
import { until } from '../../../support/until.js';
import { sender, started } from '../test-sender.js';

/** Only 127.0.0.1 may be called, so 127.0.0.2 stands for a forbidden address. */
async function setUp(zone: Parameters<typeof startNameServer>[0], hosts = '', resolvConf = '') {
  const nameServer = await started(startNameServer(zone));
  const receiver = await started(startSocketReceiver([reply(200, '', { Connection: 'close' })]));
  const names = new DnsResolver([nameServer.address], () => parseResolverConfig(hosts, resolvConf));
  const send = sender({ allowNetworks: ['127.0.0.1/32'] }, names);
  const call = (name: string, connectTimeout = 10_000) =>
    send({ url: `http://${name}:${receiver.port}/` }, { policy: { connectTimeout } });
  return { nameServer, receiver, call };
}

describe.concurrent('a host name', () => {
  it('is called while the look-ups of 50 others get no answer', async () => {
    const { call, nameServer } = await setUp((name) => (name === 'shop.test' ? ['127.0.0.1'] : undefined));
    let ended = 0;
    const dead = Array.from({ length: 50 }, (_, index) => call(`dead-${index}.test`, 3000).finally(() => ended++));
    await until(() => nameServer.asked.length >= 50);
    expect(await call('shop.test')).toMatchObject({ kind: 'acknowledged' });
    expect(ended).toBe(0);
    for (const result of await Promise.all(dead)) expect(result).toMatchObject({ error: 'dns_failure' });
  });

  it('is checked by the address guard each time it resolves, and is not resolved again to connect', async () => {
    let answers = 0;
    const { call, nameServer, receiver } = await setUp((_, type) => [
      type === 'A' && answers++ === 0 ? '127.0.0.1' : '127.0.0.2',
    ]);
    expect(await call('shop.test')).toMatchObject({ kind: 'acknowledged' });
    expect(nameServer.asked).toEqual(['shop.test']);
    const refusal = await until(async () => (await call('shop.test')).detail, { everyMs: 500 });
    expect(refusal).toContain('shop.test resolves to 127.0.0.2, which is not a public address');
    expect(receiver.requests[0].toString()).toContain(`host: shop.test:${receiver.port}`);
  });

  it('with a forbidden and an allowed address is called at the allowed one', async () => {
    const { call } = await setUp(() => ['127.0.0.2', '127.0.0.1']);
    expect(await call('shop.test')).toMatchObject({ kind: 'acknowledged' });
  });

  it('is called although its AAAA query goes unanswered, and is looked up once for many callers', async () => {
    const { call, nameServer } = await setUp((_, type) => (type === 'A' ? ['127.0.0.1'] : undefined));
    const results = await Promise.all(Array.from({ length: 10 }, () => call('shop.test')));
    expect(new Set(results.map(({ kind }) => kind))).toEqual(new Set(['acknowledged']));
    expect(nameServer.asked).toEqual(['shop.test']);
  });

  it('that does not exist fails with a detail that says so', async () => {
    const { call } = await setUp(() => []);
    expect(await call('shop.test')).toMatchObject({
      error: 'dns_failure',
      detail: 'the name shop.test has no address',
    });
  });

  it('is found in the hosts file, under .localhost, and in the search domains', async () => {
    const zone = (name: string) => (name === 'orders.svc.test' ? ['127.0.0.1'] : []);
    const { call, nameServer } = await setUp(zone, '127.0.0.1 Listed # a comment', 'search ns.test svc.test');
    for (const name of ['listed', 'shop.localhost', 'orders'])
      expect(await call(name)).toMatchObject({ kind: 'acknowledged' });
    expect(nameServer.asked).toEqual(['orders.ns.test', 'orders.svc.test']);
  });

  it.each([
    ['a.b', '', ['a.b', 'a.b.svc']],
    ['a.b', 'options ndots:5', ['a.b.svc', 'a.b']],
    ['a.b.', 'options ndots:5', ['a.b.']],
  ])('%s under "%s" is looked up as %j', (name, options, candidates) => {
    expect(candidatesFor(name, parseResolverConfig('', `search svc\n${options}`))).toEqual(candidates);
  });
});
