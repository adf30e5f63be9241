import { generateKeyPairSync, randomBytes } from 'node:crypto';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'vitest';
import { SAMPLES } from '../../console/portal/samples/languages.js';
import { recipeOf } from '../../console/portal/samples/recipe.js';
import { spawnChild, stopChild } from '../../src/dev/servers/child-process.js';
import { freePort } from '../../src/dev/servers/ports.js';
import type { ApiClient } from './api-client.js';
import { portalSession } from './portal.js';
import { until } from './until.js';

/** Each language's file, and the command that the sample's first comment gives. */
const RUNNERS = {
  Node: () => ['receiver.mjs', process.execPath],
  Python: () => ['receiver.py', process.env.TEST_PYTHON ?? 'python3'],
  Java: () => ['Receiver.java', 'java'],
  PHP: (port: number) => ['receiver.php', 'php', '-S', `127.0.0.1:${port}`],
};

const secret = (prefix = '') => prefix + randomBytes(32).toString('base64');
const rsaKey = () =>
  generateKeyPairSync('rsa', { modulusLength: 2048 }).privateKey.export({ format: 'pem', type: 'pkcs8' });

/** Every way of signing, each with another kind of acknowledgement. */
export const SAMPLE_CASES = {
  'a shared secret': () => ({
    policy: 'alipay',
    signing: { scheme: 'standard-webhooks', secrets: [secret('whsec_')] },
  }),
  'an ed25519 key': () => ({
    policy: 'wechatpay-v2',
    signing: { scheme: 'standard-webhooks', secrets: [secret('whsk_')] },
  }),
  "Stripe's scheme": () => ({ policy: 'awkward', signing: { scheme: 'stripe', secrets: [secret()] } }),
  "GitHub's scheme": () => ({ policy: 'stepped', signing: { scheme: 'github', secrets: [secret()] } }),
  "WeChat Pay's scheme": () => ({
    policy: 'wechatpay-v3',
    signing: { scheme: 'wechatpay-v3', secrets: [rsaKey()], serial: 'A1' },
  }),
  'no signature': () => ({ policy: 'roncoo', signing: undefined }),
};

/** A policy for callbackd.yaml whose word needs escaping in every language. */
export const AWKWARD_POLICY = `
policies:
  awkward: { ladder: [1h], ack: { status: [204, 202], json: /result/code, equals: '成功 "it''s" $x \\ ok' } }
`;

/**
 * Runs the sample that the portal would show a merchant. It must acknowledge real deliveries before, during and after a
 * rotation, and refuse a request that is not signed, or signed with another key.
 */
export async function checkSample(api: ApiClient, language: keyof typeof RUNNERS, name: keyof typeof SAMPLE_CASES) {
  const [port, tenant, settings] = [await freePort(), `sample-${randomBytes(4).toString('hex')}`, SAMPLE_CASES[name]()];
  const url = `http://127.0.0.1:${port}/notify`;
  await api.put(`/v1/tenants/${tenant}`, { ...settings, allowNetworks: ['127.0.0.1'] });
  const portal = await portalSession({ api }, tenant);
  const { receiving } = (await portal.put('/endpoints/main', { url })).body;
  const keys = settings.signing ? [receiving.signing.publicKeys[0] ?? settings.signing.secrets[0]] : [];

  let sent = 0;
  async function deliver() {
    const id = `pay-${++sent}`;
    await api.post('/v1/callbacks', {
      id,
      tenant,
      endpoint: 'main',
      body: '{"amount":10.10,"note":"已支付"}\n',
      maxAttempts: 1,
    });
    const ended = async () =>
      [(await api.get(`/v1/callbacks/${id}?tenant=${tenant}`)).body].find((it) => it.finishedAt);
    const { status, lastStatusCode } = await until(ended, { everyMs: 200, what: `${id} to end` });
    return status === 'delivered' ? status : lastStatusCode;
  }
  async function rotate() {
    const { body } = await portal.post('/endpoints/main/rotate-secret');
    return body.secret ?? body.publicKey;
  }
  const finish = () => portal.post('/endpoints/main/rotate-secret/finish');

  const folder = mkdtempSync(join(tmpdir(), 'callbackd-sample-'));
  const [file, command, ...args] = RUNNERS[language](port);
  writeFileSync(join(folder, file), SAMPLES[language](recipeOf(receiving)));
  if (settings.signing) keys.push(await rotate());
  const env = { ...process.env, PORT: String(port), WEBHOOK_KEYS: keys.join() };
  const child = spawnChild(command, [...args, file], { cwd: folder, env, output: 'pipe' });
  let output = '';
  child.stderr!.on('data', (chunk) => (output += chunk));
  try {
    const unsigned = await until(() => fetch(url, { method: 'POST', body: '{}' }).catch(() => undefined), {
      everyMs: 200,
      what: 'the sample to listen',
    });
    expect(await deliver()).toBe('delivered');
    if (!settings.signing) return;
    expect(unsigned.status).toBe(401);
    await finish();
    expect(await deliver()).toBe('delivered');
    await rotate();
    await finish();
    expect(await deliver()).toBe(401);
  } catch (error) {
    throw new Error(`The sample failed, and wrote: ${output}`, { cause: error });
  } finally {
    await stopChild(child, 'SIGTERM');
    rmSync(folder, { recursive: true });
  }
}
