import { generateKeyPairSync, verify } from 'node:crypto';
import { verify as verifyGitHub } from '@octokit/webhooks-methods';
import { Webhook } from 'standardwebhooks';
import Stripe from 'stripe';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { newSecretView } from '../../../../src/modules/tenants/tenants.views.js';
import { RotationConflict } from '../../../../src/tenants/changes/rotation.js';
import { inMemory, MAIN, SHOP } from '../in-memory.js';

const url = 'https://shop.example/notify';
const OLD = `whsec_${btoa('the secret that the shop has')}`;
const BODY = '{"order":1}';

function signed({ cache }: ReturnType<typeof inMemory>, endpoint = 'main'): Record<string, string> {
  const timestamp = String(Math.floor(Date.now() / 1000));
  const flat = cache.route({ id: '1', tenant: 'shop', endpoint })!.sign!('msg_1', timestamp, Buffer.from(BODY));
  const pairs = flat.flatMap((name, index) => (index % 2 ? [] : [[name, flat[index + 1]]]));
  return { 'webhook-id': 'msg_1', 'webhook-timestamp': timestamp, ...Object.fromEntries(pairs) };
}

/** The receivers' own libraries judge the signatures. */
const VERIFIERS = {
  'standard-webhooks': async (secret, headers) => new Webhook(secret).verify(BODY, headers),
  stripe: async (secret, headers) => Stripe.webhooks.constructEvent(BODY, headers['stripe-signature'], secret),
  github: (secret, headers) => verifyGitHub(secret, BODY, headers['x-hub-signature-256']),
};

describe.each([
  ['standard-webhooks', true],
  ['stripe', true],
  ['github', false],
])('a rotation under %s', (scheme, overlaps) => {
  const accepts = (secret, headers) => VERIFIERS[scheme](secret, headers).then(Boolean, () => false);

  it.each([
    ['a tenant', SHOP, SHOP],
    ['an endpoint', MAIN, MAIN],
    ["an endpoint that uses its tenant's secret", SHOP, MAIN],
  ])('of %s keeps the old secret valid until it is finished', async (_, owner, rotated) => {
    const shop = inMemory();
    await shop.put(MAIN, { url });
    await shop.patch(owner, { signing: { scheme, secrets: [OLD] } });
    const { secret, signs } = newSecretView(await shop.rotate(rotated));
    const accepted = () => Promise.all([OLD, secret].map((each) => accepts(each, signed(shop))));
    expect([signs, ...(await accepted())]).toEqual([overlaps, true, overlaps]);

    await shop.finish(rotated);
    await shop.finish(rotated);
    expect(await accepted()).toEqual([false, true]);
  });
});

describe('a rotation', () => {
  async function shopWith(signing: object) {
    const shop = inMemory();
    await shop.put(MAIN, { url });
    await shop.patch(SHOP, { signing });
    return shop;
  }
  const stripe = { scheme: 'stripe', secrets: [OLD] };

  it.each([{ id: 'once' }, { secret: 'a secret of our own' }])(
    'is made once when repeated with %j',
    async (rotation) => {
      const shop = await shopWith(stripe);
      const first = newSecretView(await shop.rotate(MAIN, rotation));
      expect(newSecretView(await shop.rotate(MAIN, rotation))).toEqual(first);
      expect(shop.profile(MAIN).signing?.secrets).toEqual([first.secret, OLD]);
    },
  );

  it('does not show its secret again after an hour', async () => {
    const shop = await shopWith(stripe);
    await shop.rotate(SHOP, { id: 'once' });
    vi.setSystemTime(Date.now() + 3_601_000);
    onTestFinished(() => void vi.useRealTimers());
    await expect(shop.rotate(SHOP, { id: 'once' })).rejects.toThrow(RotationConflict);
  });

  it("of an endpoint never returns its tenant's secret, and leaves the tenant as it is", async () => {
    const shop = await shopWith(stripe);
    const tenants = await shop.rotate(SHOP, { id: 'same' });
    await shop.rotate(MAIN);
    expect((await shop.rotate(MAIN, { id: 'same' })).added.value).not.toBe(tenants.added.value);
    expect(shop.profile(SHOP).signing?.secrets).toEqual([tenants.added.value, OLD]);
  });

  it('never drops the old secret, however often it is repeated with no id', async () => {
    const shop = await shopWith(stripe);
    for (let count = 0; count < 7; count++) await shop.rotate(SHOP);
    await expect(shop.rotate(SHOP)).rejects.toThrow('finish the rotation first');
    expect(shop.profile(SHOP).signing?.secrets.at(-1)).toBe(OLD);
  });

  it('is finished with the secret that was named, even if a colleague has added another', async () => {
    const shop = await shopWith({ scheme: 'github', secrets: [OLD] });
    const { added } = await shop.rotate(SHOP);
    await shop.rotate(SHOP);
    await expect(shop.finish(SHOP, '00000000')).rejects.toThrow(RotationConflict);
    await shop.finish(SHOP, added.fingerprint);
    expect(shop.profile(SHOP).signing?.secrets).toEqual([added.value]);
  });

  it('starts signing where nothing was signed', async () => {
    const shop = inMemory();
    await shop.put(MAIN, { url });
    const { added } = await shop.rotate(MAIN);
    expect(new Webhook(added.value).verify(BODY, signed(shop))).toEqual({ order: 1 });
  });

  it("of an inherited ed25519 key keeps the tenant's id in v2a, and shows only the public key", async () => {
    const shop = await shopWith({ scheme: 'standard-webhooks', secrets: [`whsk_${btoa('x'.repeat(32))}`] });
    vi.setSystemTime(Date.now());
    onTestFinished(() => void vi.useRealTimers());
    const before = signed(shop)['webhook-signature'];
    expect(newSecretView(await shop.rotate(MAIN))).toMatchObject({
      secret: null,
      publicKey: expect.stringMatching(/^whpk_/),
    });
    await shop.put(MAIN, await shop.view(MAIN));
    expect(signed(shop)['webhook-signature']).toContain(before);
    expect((await shop.view(MAIN)).signing.endpointId).toBe((await shop.view(SHOP)).signing.endpointId);
  });

  it('under wechatpay-v3 changes the key and its serial together, at the finish', async () => {
    const key = generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'pem', type: 'pkcs8' });
    const shop = await shopWith({ scheme: 'wechatpay-v3', secrets: [key], serial: 'OLD' });
    const { publicKey, serial } = newSecretView(await shop.rotate(SHOP));
    expect(signed(shop)['Wechatpay-Serial']).toBe('OLD');

    await shop.finish(SHOP);
    const headers = signed(shop);
    const content = Buffer.from(`${headers['Wechatpay-Timestamp']}\n${headers['Wechatpay-Nonce']}\n${BODY}\n`);
    expect(headers['Wechatpay-Serial']).toBe(serial);
    expect(verify('sha256', content, publicKey!, Buffer.from(headers['Wechatpay-Signature'], 'base64'))).toBe(true);
  });

  it.each(['x', '***', '***new-secret', OLD])('refuses the secret %s', async (secret) => {
    const shop = await shopWith(stripe);
    await expect(shop.rotate(MAIN, { secret })).rejects.toMatchObject({ field: 'secret' });
  });
});
