import { createPublicKey, verify } from 'node:crypto';
import { verify as verifyGitHub } from '@octokit/webhooks-methods';
import { Webhook, WebhookAsymmetric } from 'standardwebhooks';
import Stripe from 'stripe';
import { describe, expect, it } from 'vitest';
import { endpointView, tenantView } from '../../../src/modules/tenants/tenants.views.js';
import type { SigningScheme } from '../../../src/domain/tenant/registration.js';
import { publicKeyOf, signingKeyOf } from '../../../src/http/signing-keys.js';
import { signerOf } from '../../../src/http/signing.js';
import { startReceiver } from '../../support/receiver.js';
import { sender, started } from './test-sender.js';

const send = sender();
const receiver = await started(startReceiver());
const body = '{"amount": 10.10, "subject": "订单"}';
const [first, second, wrong] = ['1', '2', '3'].map((digit) => `whsec_${btoa(digit.repeat(32))}`);

// RFC 8032, section 7.1, test 1.
const SEED = Buffer.from('9d61b19deffd5a60ba844af492ec2cc44449c5697b326919703bac031cae7f60', 'hex');
const PUBLIC = Buffer.from('d75a980182b10ab7d54bfed3c964073a0ee172f3daa62325af021a68f707511a', 'hex');

async function signed(scheme: SigningScheme, secrets: string[]) {
  await send({ url: receiver.origin, body }, { tenant: { signing: { scheme, secrets } } });
  return receiver.requests.at(-1)!.headers as Record<string, string>;
}

describe('standard-webhooks', () => {
  it("gives the signature in its libraries' test vector", () => {
    const sign = signerOf({ scheme: 'standard-webhooks', secrets: ['whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw'] }, '');
    expect(sign('msg_p5jXN8AQM9LWM0D4loKWxJek', '1614265330', Buffer.from('{"test": 2432232314}'))).toEqual([
      'webhook-signature',
      'v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=',
    ]);
  });

  it('is verified by its library under each secret', async () => {
    const headers = await signed('standard-webhooks', [first, second]);
    for (const secret of [first, second]) expect(new Webhook(secret).verify(body, headers)).toEqual(JSON.parse(body));
    expect(() => new Webhook(wrong).verify(body, headers)).toThrow('No matching signature');
  });

  it.each([
    ['a seed', SEED],
    ['a seed and its public key', Buffer.concat([SEED, PUBLIC])],
  ])('signs with ed25519 from %s, beside an HMAC', async (_, bytes) => {
    const secret = `whsk_${bytes.toString('base64')}`;
    expect(publicKeyOf(signingKeyOf('standard-webhooks', secret))).toBe(`whpk_${PUBLIC.toString('base64')}`);
    const headers = await signed('standard-webhooks', [secret, first]);
    const [version, signature] = headers['webhook-signature'].split(/[, ]/);
    const key = createPublicKey({
      format: 'jwk',
      key: { kty: 'OKP', crv: 'Ed25519', x: PUBLIC.toString('base64url') },
    });
    const content = Buffer.from(`cb_1.${headers['webhook-timestamp']}.${body}`);
    expect([version, verify(null, content, key, Buffer.from(signature, 'base64'))]).toEqual(['v1a', true]);
    expect(() => new Webhook(first).verify(body, headers)).not.toThrow();
  });

  it('is verified by its library with the public key and the id that the API shows, and with no other id', async () => {
    const publicKeys = [`whpk_${PUBLIC.toString('base64')}`];
    const signing = { scheme: 'standard-webhooks' as const, secrets: [`whsk_${SEED.toString('base64')}`], publicKeys };
    const stored = { tenant: 'default', revision: 1, paused: false, createdAt: 0, updatedAt: 0, shown: { signing } };
    const ids = [tenantView(stored), endpointView({ ...stored, endpoint: 'main' })].map(
      (view) => view.signing!.endpointId!,
    );
    // Merchants are configured with this id, so it must never change.
    expect(ids[0]).toBe('ep_3214a48d5aff0165d959e40417ceb4a0');

    const verifiedBy = async (setup: Parameters<typeof send>[1]) => {
      await send({ body }, setup);
      const headers = receiver.requests.at(-1)!.headers as Record<string, string>;
      return ids.filter((id) => {
        try {
          return new WebhookAsymmetric(id, publicKeys).verify(body, headers);
        } catch {
          return false;
        }
      });
    };
    expect(await verifiedBy({ tenant: { signing }, endpoint: { url: receiver.origin } })).toEqual([ids[0]]);
    expect(await verifiedBy({ endpoint: { url: receiver.origin, signing } })).toEqual([ids[1]]);
  });
});

describe('stripe', () => {
  it('is verified by its library under each secret', async () => {
    const header = (await signed('stripe', [first, second]))['stripe-signature'];
    const event = (secret: string) => Stripe.webhooks.constructEvent(body, header, secret);
    expect([event(first), event(second)]).toEqual([JSON.parse(body), JSON.parse(body)]);
    expect(() => event(wrong)).toThrow('No signatures found');
  });
});

describe('github', () => {
  it("gives the signature in GitHub's documentation", () => {
    expect(
      signerOf({ scheme: 'github', secrets: ["It's a Secret to Everybody"] }, '')('', '', Buffer.from('Hello, World!')),
    ).toEqual(['x-hub-signature-256', 'sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17']);
  });

  it('is verified by its library under the first secret', async () => {
    const header = (await signed('github', [first, second]))['x-hub-signature-256'];
    expect([await verifyGitHub(first, body, header), await verifyGitHub(second, body, header)]).toEqual([true, false]);
  });
});

it("an endpoint's signing overrides its tenant's, which it otherwise inherits", async () => {
  const tenant = { signing: { scheme: 'stripe' as const, secrets: [first] } };
  await send({}, { tenant, endpoint: { url: receiver.origin } });
  await send({}, { tenant, endpoint: { url: receiver.origin, signing: { scheme: 'github', secrets: [first] } } });
  const signatures = receiver.requests
    .slice(-2)
    .map(({ headers }) => Object.keys(headers).filter((name) => name.includes('signature')));
  expect(signatures).toEqual([['stripe-signature'], ['x-hub-signature-256']]);
});
