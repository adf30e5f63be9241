import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { afterAll, describe, expect, it } from 'vitest';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import { endpointIdOf, type SigningScheme } from '../../../src/domain/tenant/registration.js';
import { publicKeyOf, signingKeyOf } from '../../../src/http/signing-keys.js';
import { listen } from '../../support/merchants/listen.js';
import { startReceiver } from '../../support/receiver.js';
import { sender, started } from './test-sender.js';

const root = join(import.meta.dirname, '../../..');
const page = await readFile(join(root, 'docs/receivers.md'), 'utf8');

// The snippets are written under node_modules, where their imports resolve.
await mkdir(join(root, 'node_modules/.cache'), { recursive: true });
const folder = await mkdtemp(join(root, 'node_modules/.cache/snippets-'));
afterAll(() => rm(folder, { recursive: true }));
const snippets: Record<string, any> = {};
for (const { 1: code, index } of page.matchAll(/```js\n([^]+?)```/g)) {
  const file = join(folder, `${index}.mjs`);
  await writeFile(file, code);
  Object.assign(snippets, await import(file));
}

const send = sender();
const receiver = await started(startReceiver());
const body = '{"subject": "订单", "amount": 10.10}';
const [secret, other] = ['1', '2'].map((digit) => `whsec_${btoa(digit.repeat(32))}`);
const signedWith = (scheme: SigningScheme, key: string) => ({ tenant: { signing: { scheme, secrets: [key] } } });

async function arrived(scheme: SigningScheme, key: string) {
  await send({ url: receiver.origin, body }, signedWith(scheme, key));
  return receiver.requests.at(-1)!;
}

describe('docs/receivers.md', () => {
  it('has no snippets other than those that are run here', () => {
    expect(Object.keys(snippets)).toEqual([
      'createReceiver',
      'eventSignedBy',
      'isSignedBy',
      'stripeEvent',
      'isSignedAsGitHub',
    ]);
  });

  it('has a handler that acknowledges an event only once it is saved, and acknowledges repeats too', async () => {
    const saved = new Map();
    let down = true;
    const server = snippets.createReceiver(secret, async (id: string, event: unknown) => {
      if (down) throw new Error('the database is down');
      if (!saved.has(id)) saved.set(id, event);
    });
    const request = { url: (await started(listen(server))).url, body, policy: 'alipay' };
    const attempt = (key: string) => send(request, signedWith('standard-webhooks', key));
    expect((await attempt(secret)).reply.statusCode).toBe(500);
    down = false;
    expect((await attempt(other)).reply.statusCode).toBe(401);
    expect(saved.size).toBe(0);
    expect([(await attempt(secret)).kind, (await attempt(secret)).kind]).toEqual(['acknowledged', 'acknowledged']);
    expect([...saved]).toEqual([['cb_1', JSON.parse(body)]]);
  });

  it('has snippets that verify ed25519 signatures', async () => {
    const key = secret.replace('whsec', 'whsk');
    const publicKey = publicKeyOf(signingKeyOf('standard-webhooks', key));
    const { body: bytes, headers } = await arrived('standard-webhooks', key);
    const endpointId = endpointIdOf({ tenant: 'default' });
    expect(snippets.eventSignedBy(publicKey, endpointId, bytes, headers)).toEqual(JSON.parse(body));
    expect(() => snippets.eventSignedBy(publicKey, 'ep_other', bytes, headers)).toThrow('No matching signature');
    expect(snippets.isSignedBy(publicKey, bytes, headers)).toBe(true);
    expect(snippets.isSignedBy(publicKey, bytes.subarray(1), headers)).toBe(false);
    expect(snippets.isSignedBy(publicKey, bytes, {})).toBe(false);
  });

  it("has snippets that verify Stripe's and GitHub's signatures", async () => {
    const stripe = await arrived('stripe', secret);
    expect(snippets.stripeEvent(secret, stripe.body, stripe.headers)).toEqual(JSON.parse(body));
    expect(() => snippets.stripeEvent(other, stripe.body, stripe.headers)).toThrow('No signatures found');
    const github = await arrived('github', secret);
    expect(await snippets.isSignedAsGitHub(secret, github.body, github.headers)).toBe(true);
    expect(await snippets.isSignedAsGitHub(other, github.body, github.headers)).toBe(false);
  });

  it.each([...PRESETS.values()])(
    'gives the right answer and time-out for the preset $name',
    async ({ name, timeout }) => {
      const [, answer, within] = new RegExp(`^\\|[^|]*\`${name}\`[^|]*\\|(.+)\\| (\\d+) s`, 'm').exec(page)!;
      const url = receiver.url(`/${name}`, { body: /`(.+)`/.exec(answer)?.[1] });
      expect(await send({ url, policy: name })).toMatchObject({ kind: 'acknowledged' });
      expect(Number(within) * 1000).toBe(timeout);
    },
  );
});
