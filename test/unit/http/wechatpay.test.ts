import { createCipheriv, generateKeyPairSync } from 'node:crypto';
import { join } from 'node:path';
import { expect, it, vi } from 'vitest';
import { validated } from '../../../src/api/validation.interceptor.js';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import { run } from '../../../src/dev/servers/child-process.js';
import { fromMaven } from '../../../src/dev/servers/maven.js';
import { JAVA, locate } from '../../../src/dev/servers/programs.js';
import { tenantChangeSchema } from '../../../src/tenants/changes/schema.js';
import { validateProfile } from '../../../src/tenants/changes/validate.js';
import { applyPut } from '../../../src/tenants/changes/merge.js';
import { type Received, startReceiver } from '../../support/receiver.js';
import { sender, started } from './test-sender.js';

const SDK = { groupId: 'com.github.wechatpay-apiv3', artifactId: 'wechatpay-java', version: '0.2.17' };
const API_KEY = '0123456789abcdef0123456789abcdef';
const serial = 'PUB_KEY_ID_0114232134912410000000000000';

/** Builds the body, as the producer has to: the payment, encrypted under the merchant's API v3 key. */
function notification(payment: object) {
  const [nonce, associated] = ['0123456789ab', 'transaction'];
  const cipher = createCipheriv('aes-256-gcm', API_KEY, nonce).setAAD(Buffer.from(associated));
  const ciphertext = Buffer.concat([cipher.update(JSON.stringify(payment)), cipher.final(), cipher.getAuthTag()]);
  const resource = { algorithm: 'AEAD_AES_256_GCM', ciphertext: ciphertext.toString('base64'), nonce };
  return JSON.stringify({ summary: '支付成功', resource: { ...resource, associated_data: associated } });
}

async function parsedBySdk(publicKey: string, requests: Pick<Received, 'headers' | 'body'>[]) {
  const [java, jars] = await Promise.all([
    locate(JAVA),
    fromMaven({ name: `${SDK.artifactId}-${SDK.version}`, title: "WeChat Pay's SDK", artifacts: [SDK] }),
  ]);
  const names = ['timestamp', 'nonce', 'serial', 'signature', 'signature-type'];
  const notifications = requests.map(({ headers, body }) =>
    [...names.map((name) => headers[`wechatpay-${name}`]), body.toString('base64')].join(),
  );
  const program = [
    '-XX:TieredStopAtLevel=1',
    '-cp',
    join(jars, '*'),
    join(import.meta.dirname, 'ParseNotification.java'),
  ];
  const output = await run(java, [...program, btoa(publicKey), serial, API_KEY, ...notifications]);
  return output.match(/(?<=^result: ).+/gm);
}

it("WeChat Pay's SDK accepts a first attempt and a retry an hour later", { timeout: 180_000 }, async () => {
  const { privateKey } = generateKeyPairSync('rsa', { modulusLength: 2048 });
  const signing = { scheme: 'wechatpay-v3', secrets: [privateKey.export({ format: 'pem', type: 'pkcs8' })], serial };
  const tenant = validateProfile(applyPut({}, validated(tenantChangeSchema, { signing })), PRESETS);
  const receiver = await started(startReceiver());
  const send = sender();
  const request = {
    url: receiver.origin,
    policy: 'wechatpay-v3',
    body: notification({ out_trade_no: 'order-1001' }),
    // A producer that used to sign for itself may still send these.
    headers: { 'Wechatpay-Timestamp': '1', 'wechatpay-signature': 'stale' },
  };

  await send(request, { tenant });
  const later = Date.now() + 3_600_000;
  vi.useFakeTimers({ toFake: ['Date'], now: later });
  await send(request, { tenant }).finally(() => vi.useRealTimers());

  const [first, retry] = receiver.requests;
  expect(retry.headers['wechatpay-timestamp']).toBe(String(Math.floor(later / 1000)));
  expect(retry.headers['wechatpay-nonce']).not.toBe(first.headers['wechatpay-nonce']);
  const altered = { ...first, body: Buffer.from(`${first.text} `) };
  expect(await parsedBySdk(tenant.signing!.publicKeys![0], [first, retry, altered])).toEqual([
    'order-1001',
    'order-1001',
    'refused',
  ]);
});
