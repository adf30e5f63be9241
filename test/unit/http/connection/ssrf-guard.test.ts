import { describe, expect, it } from 'vitest';
import { addressOf } from '../../../../src/http/address.js';
import { mayCall, mayConnect, networkOf } from '../../../../src/http/connection/ssrf-guard.js';
import { startReceiver } from '../../../support/receiver.js';
import { reply, startSocketReceiver } from '../../../support/merchants/socket-receiver.js';
import { sender, started } from '../test-sender.js';

const words = (text: string) => text.trim().split(/\s+/);

// These addresses are only checked. Nothing connects to any of them.
describe('the address guard', () => {
  it.each(
    words(`
      0.0.0.0 0.1.2.3 10.0.0.0 10.255.255.255 100.64.0.0 100.100.100.200 100.127.255.255 127.0.0.1 127.255.255.254
      168.63.129.16 169.254.169.254 172.16.0.0 172.31.255.255 192.0.0.192 192.0.2.1 192.88.99.1 192.168.0.1 198.18.0.0
      198.19.255.255 198.51.100.1 203.0.113.1 224.0.0.1 240.0.0.1 255.255.255.255
      :: ::1 ::7f00:1 ::ffff:127.0.0.1 ::ffff:a9fe:a9fe ::ffff:0:a00:1 64:ff9b::a00:1 64:ff9b:1::1 100::1 2001::1
      2001:db8::1 2002:a00:1:: 3fff::1 fc00::1 fd00:ec2::254 fe80::1 fe80::1%eth0 fec0::1 ff02::1 not-an-address`),
  )('takes %s as not public', (address) => expect(mayConnect(address, [])).toBe(false));

  it.each(
    words(`
      1.1.1.1 9.255.255.255 11.0.0.0 100.63.255.255 100.128.0.0 126.255.255.255 128.0.0.0 169.253.255.255 172.15.255.255
      172.32.0.0 192.167.255.255 198.20.0.0 223.255.255.255 2606:4700::1111 2400:3200::1 ::ffff:8.8.8.8 64:ff9b::808:808`),
  )('takes %s as public', (address) => expect(mayConnect(address, [])).toBe(true));

  it.each([
    ['10.1.2.3', '10.1.0.0/16', true],
    ['10.2.0.0', '10.1.0.0/16', false],
    ['::ffff:10.1.2.3', '10.1.0.0/16', true],
    ['10.1.2.3', '10.1.2.3', true],
    ['10.1.2.4', '10.1.2.3', false],
    ['fd00::1', 'fd00::/8', true],
    ['::1', '0.0.0.0/0', false],
    ['10.1.2.3', '::/0', false],
  ])('allows %s under %s: %s', (address, network, allowed) => {
    expect(mayConnect(address, [networkOf(network)])).toBe(allowed);
  });

  it.each([
    ['http://shop.example/', true],
    ['http://SHOP.example.:8443/', true],
    ['http://a.b.pay.example/', true],
    ['http://pay.example/', false],
    ['http://notpay.example/', false],
    ['http://www.shop.example/', false],
    ['http://shop.example.other.example/', false],
    ['http://shop.example@other.example/', false],
    ['http://other.example#@shop.example/', false],
  ])('finds %s in allowHosts: %s', (url, allowed) => {
    expect(mayCall(addressOf(url)!.origin.hostname, ['shop.example', '*.pay.example'])).toBe(allowed);
  });
});

describe('an attempt', () => {
  const send = sender({ allowNetworks: [] });
  const blocked = { kind: 'unreachable', error: 'blocked_address' };

  it.each(
    words(
      '127.0.0.1 127.1 2130706433 0x7f000001 0177.0.0.1 127.0.0.1. %31%32%37.0.0.1 １２７。0。0。1 [::ffff:127.0.0.1] localhost',
    ),
  )('at our own receiver, spelled %s, opens no connection unless its network is allowed', async (host) => {
    const receiver = await started(startSocketReceiver([reply(200)]));
    const url = `http://${host}:${receiver.port}/`;
    expect(await send({ url })).toMatchObject({ ...blocked, detail: expect.stringContaining('ALLOW_NETWORKS') });
    expect(receiver.sockets).toEqual([]);
    expect(await send({ url }, { tenant: { allowNetworks: ['127.0.0.1/32'] } })).toMatchObject({
      kind: 'acknowledged',
    });
  });

  it("does not reuse the connection that another tenant's allowNetworks opened", async () => {
    const receiver = await started(startReceiver());
    await send({ url: receiver.origin }, { tenant: { allowNetworks: ['127.0.0.0/8'] } });
    expect(await send({ url: receiver.origin })).toMatchObject(blocked);
    expect(receiver.requests).toHaveLength(1);
  });

  it("at a URL that a merchant set counts only the tenant's own networks, and reuses no other connection", async () => {
    const sendAnywhere = sender();
    const receiver = await started(startReceiver());
    const endpoint = { url: receiver.origin };
    const setByMerchant = { url: true } as const;
    expect(await sendAnywhere({}, { endpoint })).toMatchObject({ kind: 'acknowledged' });
    expect(await sendAnywhere({}, { endpoint, setByMerchant })).toMatchObject(blocked);
    expect(receiver.requests).toHaveLength(1);
    const tenant = { allowNetworks: ['127.0.0.1'] };
    expect(await sendAnywhere({}, { tenant, endpoint, setByMerchant })).toMatchObject({ kind: 'acknowledged' });
  });

  it('guards a token URL that a merchant set in the same way', async () => {
    const receiver = await started(startReceiver());
    const auth = { type: 'oauth2', tokenUrl: receiver.origin, clientId: 'shop', clientSecret: 'secret' } as const;
    const result = await sender()({}, { endpoint: { url: receiver.origin, auth }, setByMerchant: { tokenUrl: true } });
    expect(result).toMatchObject({ ...blocked, detail: expect.stringContaining('auth.tokenUrl') });
    expect(receiver.requests).toEqual([]);
  });

  it('obeys allowHosts, also at an address that an operator gave', async () => {
    const receiver = await started(startReceiver());
    const tenant = { allowHosts: ['localhost'], allowNetworks: ['127.0.0.0/8'] };
    const url = `http://localhost:${receiver.port}/`;
    expect(await send({ url }, { tenant })).toMatchObject({ kind: 'acknowledged' });
    expect(await send({ url: receiver.origin }, { tenant })).toMatchObject(blocked);
    expect(await send({ url }, { tenant, movedTo: receiver.origin })).toMatchObject(blocked);
    expect(await send({}, { tenant, endpoint: { url: receiver.origin } })).toMatchObject(blocked);
    expect(receiver.requests).toHaveLength(1);
  });
});
