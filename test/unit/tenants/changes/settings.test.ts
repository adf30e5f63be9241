import { generateKeyPairSync } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import type { Problem } from '../../../../src/api/problem.js';
import { validated } from '../../../../src/api/validation.interceptor.js';
import { PRESETS } from '../../../../src/domain/policy/presets.js';
import type { Profile } from '../../../../src/domain/tenant/registration.js';
import { endpointChangeSchema, tenantChangeSchema } from '../../../../src/tenants/changes/schema.js';
import { validateProfile } from '../../../../src/tenants/changes/validate.js';
import type { InvalidSetting } from '../../../../src/tenants/changes/invalid-setting.js';
import { applyPatch, applyPut } from '../../../../src/tenants/changes/merge.js';
import { maskProfile, secretsOf } from '../../../../src/tenants/secrets.js';
import { newAuthority } from '../../../support/merchants/authority.js';

const root = await newAuthority();
const { cert, key } = await root.issue('Platform');
const url = 'https://shop.example/notify';
const signing = { scheme: 'stripe' as const, secrets: ['first', 'second'] };
const oauth = { type: 'oauth2' as const, tokenUrl: url, clientId: 'id', clientSecret: 'secret' };
const stored: Profile = {
  url,
  types: ['payment.*'],
  ratePerSecond: 5,
  signing,
  headers: { 'X-Api-Key': 'key', 'X-Shop': '42' },
  auth: { ...oauth, scope: 'notify' },
  tls: { ca: root.cert, cert, key },
};

const rsaKey = (modulusLength: number) =>
  generateKeyPairSync('rsa', { modulusLength }).privateKey.export({ format: 'pem', type: 'pkcs1' }).toString().trim();
const weChatPay = { scheme: 'wechatpay-v3', secrets: [rsaKey(2048)], serial: '5157F09EFDC096DE' };
const HIDDEN_IN_PLAIN_FIELDS: Profile[] = [
  { url: 'https://shop:MARKER@shop.example/n?shop=1&access_token=MARKER%2B&key=MARKER1&key=MARKER2' },
  { url, auth: { ...oauth, tokenUrl: `${url}?api_key=MARKER` } },
  { url, auth: { type: 'basic', username: 'MARKER', password: '' } },
];

const put = (body: unknown, old: Profile = {}) =>
  validateProfile(applyPut(old, validated(endpointChangeSchema, body)), PRESETS);
const patch = (body: unknown, old = stored) =>
  validateProfile(applyPatch(old, validated(endpointChangeSchema, body)), PRESETS);
const putTenant = (body: unknown) => validateProfile(applyPut({}, validated(tenantChangeSchema, body)), PRESETS);

function refusal(save: () => unknown) {
  try {
    save();
  } catch (error) {
    const { errors, field, message } = error as Problem & InvalidSetting;
    return { field: errors?.[0].field ?? field, message };
  }
  return undefined;
}

describe('PUT', () => {
  it('removes what is left out, except for secrets', () => {
    const { auth, tls } = stored;
    expect(put({ url }, stored)).toEqual({ url, signing, auth, tls, headers: { 'X-Api-Key': 'key' } });
  });

  it('keeps only the stored secret of a section that is given', () => {
    const saved = put(
      { url, auth: { ...oauth, clientSecret: undefined }, tls: { cert }, signing: { scheme: 'github' } },
      stored,
    );
    expect([saved.auth, saved.tls, saved.signing]).toEqual([oauth, { cert, key }, { ...signing, scheme: 'github' }]);
  });

  it('of what GET shows changes nothing', () => {
    for (const profile of [
      stored,
      { url: 'https://shop:pass@shop.example/n' },
      { url: 'https://token@shop.example' },
      ...HIDDEN_IN_PLAIN_FIELDS,
    ]) {
      expect(put({ ...maskProfile(profile), id: 'main', policy: null, createdAt: 'then' }, profile)).toEqual(profile);
    }
  });

  it('removes a secret that is written as null', () => {
    expect(put({ url, signing: null, auth: null, tls: null, headers: null }, stored)).toEqual({ url });
  });
});

describe('PATCH', () => {
  it.each([
    [{}, {}],
    [{ ratePerSecond: '0.5' }, { ratePerSecond: 0.5 }],
    [
      { ratePerSecond: null, concurrency: 2 },
      { ratePerSecond: undefined, concurrency: 2 },
    ],
    [{ headers: { 'x-api-key': '***', 'x-shop': null, New: 1 } }, { headers: { 'x-api-key': 'key', New: '1' } }],
    [{ auth: { scope: null } }, { auth: oauth }],
    [{ auth: { scope: null, audience: 'a', resource: 'r' } }, { auth: { ...oauth, audience: 'a', resource: 'r' } }],
    [{ auth: { type: 'Bearer', token: 'Bearer abc\n' } }, { auth: { type: 'bearer', token: 'abc' } }],
    [{ tls: { cert: null, key: null } }, { tls: { ca: root.cert } }],
    [{ tls: { key: key.replaceAll('\n', '\\n'), cert: cert.replaceAll('\n', '\r\n') } }, {}],
    [{ signing: { secrets: [' new\n', '***'] } }, { signing: { ...signing, secrets: ['new', 'first'] } }],
    [{ signing: { secrets: ['***'] } }, { signing: { ...signing, secrets: ['first'] } }],
  ])('changes only what it names, case %#', (change, difference) =>
    expect(patch(change)).toEqual({ ...stored, ...difference }),
  );

  it("keeps a URL's masked password for another path, and never for another host", () => {
    const old = { url: 'https://shop:pass@shop.example/old' };
    expect(patch({ url: 'https://shop:***@shop.example/new' }, old).url).toBe('https://shop:pass@shop.example/new');
    expect(refusal(() => patch({ url: 'https://shop:***@shop.example.org/' }, old))?.field).toBe('url');
  });

  it('keeps a WeChat Pay key and its serial, until the scheme changes', () => {
    const saved = patch({ signing: { ...weChatPay, secrets: [`${weChatPay.secrets[0].replaceAll('\n', '\r\n')}\n`] } });
    expect(saved.signing).toEqual({ ...weChatPay, publicKeys: [expect.stringContaining('BEGIN PUBLIC KEY')] });
    expect(put(maskProfile(saved), saved)).toEqual(saved);
    expect(patch({ signing }, saved).signing).toEqual(signing);
  });

  it("keeps a query's masked token for another path, and never for another host", () => {
    const old = { url: `${url}?token=abc` };
    expect(patch({ url: `${url}/new?v=2&token=***` }, old).url).toBe(`${url}/new?v=2&token=abc`);
    expect(refusal(() => patch({ url: 'https://other.example/?token=***' }, old))?.field).toBe('url');
  });
});

describe('a secret', () => {
  it.each([
    stored,
    { url: 'https://a:p@ss@shop.example' },
    { url: 'https://token:@shop.example' },
    { url: `${url}?to=a:b@c` },
    ...HIDDEN_IN_PLAIN_FIELDS,
  ])('is masked exactly where one is found, case %#', (profile) => {
    expect(secretsOf(maskProfile(profile))).toEqual(secretsOf(profile).map(([field]) => [field, '***']));
    expect(JSON.stringify(maskProfile(profile))).not.toContain('MARKER');
    expect(secretsOf(profile).length > 0).toBe(JSON.stringify(maskProfile(profile)) !== JSON.stringify(profile));
  });
});

describe("settings that could never deliver are refused, with the field's name and without its value", () => {
  const standard = (secret: string) => ({ signing: { scheme: 'standard-webhooks', secrets: [secret] } });
  it.each<[string, object]>([
    ['url', { url: 'ftp://shop:MARKER@shop.example' }],
    ['url', { url: 'https://shop.example/\r\nMARKER' }],
    ['url', { url: 'https://shop:MARKER@shop.example', auth: oauth }],
    ['policy', { policy: 'alipai' }],
    ['ratePerSecond', { ratePerSecond: 0 }],
    ['ratePerSecond', { ratePerSecond: '50/s' }],
    ['concurrency', { concurrency: 1.5 }],
    ['rate', { rate: 5 }],
    ['allowHosts', { allowHosts: ['shop.example'] }],
    ['types', { types: 'payment.*' }],
    ['types.0', { types: ['*.succeeded'] }],
    ['signing.scheme', { signing: { scheme: 'md5', secrets: ['MARKER'] } }],
    ['signing.scheme', { signing: { secrets: ['MARKER'] } }],
    ['signing.secrets', { signing: { scheme: 'stripe' } }],
    ['signing.secrets', { signing: { scheme: 'stripe', secrets: [] } }],
    ['signing.secrets', { signing: { scheme: 'stripe', secrets: 'MARKER' } }],
    ['signing.secrets.0', { signing: { scheme: 'stripe', secrets: ['***'] } }],
    ['signing.secrets.0', { signing: { scheme: 'stripe', secrets: [' '] } }],
    ...[
      'MARKER',
      'whsec_',
      'whsec_MARKER!!',
      'whsec_MARKER_-',
      'whsec_MARKERabc',
      'whsk_MARKER==',
      `whsk_${btoa('x'.repeat(64))}`,
    ].map((secret): [string, object] => ['signing.secrets.0', standard(secret)]),
    ['signing.secrets.0', { signing: { scheme: 'stripe', secrets: ['MARKER\nMARKER'] } }],
    ...['MARKER', key, cert, rsaKey(1024)].map((secret): [string, object] => [
      'signing.secrets.0',
      { signing: { ...weChatPay, secrets: [secret] } },
    ]),
    ['signing.serial', { signing: { ...weChatPay, serial: undefined } }],
    ['signing.serial', { signing: { ...weChatPay, serial: '51:57' } }],
    ['signing.serial', { signing: { ...signing, serial: '5157' } }],
    ['headers.X-Key', { headers: { 'X-Key': 'MARKER\r\nHost: other' } }],
    ['headers.X-Key', { headers: { 'X-Key': 'MARKER商' } }],
    ['headers', { headers: { 'X-Key: MARKER': '' } }],
    ['headers', { headers: { 'X-Key: MARKER': 'a\nb' } }],
    ['headers', { headers: { 'X-Big': 'x'.repeat(40_000) } }],
    ['headers.Host', { headers: { Host: 'other' } }],
    ['headers.webhook-id', { headers: { 'webhook-id': '1' } }],
    ['headers.A', { headers: { a: '1', A: '2' } }],
    ['headers.Authorization', { headers: { Authorization: 'MARKER' }, auth: oauth }],
    ['auth.type', { auth: { type: 'digest' } }],
    ['auth.type', { auth: { token: 'MARKER' } }],
    ['auth.password', { auth: { type: 'basic', username: 'shop' } }],
    ['auth.username', { auth: { type: 'basic', username: 'shop:MARKER', password: '' } }],
    ['auth.token', { auth: { type: 'bearer', token: 'MARKER\nx' } }],
    ['auth.token', { auth: { ...oauth, token: 'MARKER' } }],
    ['auth.tokenUrl', { auth: { ...oauth, tokenUrl: 'login.example' } }],
    ['auth.tokenUrl', { auth: { ...oauth, tokenUrl: 'https://id:MARKER@login.example' } }],
    ['tls.ca', { tls: { ca: '/etc/MARKER.pem' } }],
    ['tls.ca', { tls: { ca: root.cert + cert.slice(0, 200) } }],
    ['tls.cert', { tls: { cert: cert + key, key } }],
    ['tls.cert', { tls: { key } }],
    ['tls.key', { tls: { cert } }],
    ['tls.key', { tls: { cert, key: 'MARKER' } }],
    ['tls.key', { tls: { cert, key: root.key } }],
    ['tls.key', { tls: { cert, key: key.replaceAll('PRIVATE', 'ENCRYPTED PRIVATE') } }],
  ])('%s, case %#', (field, body) => {
    expect(refusal(() => put({ url, ...body }))).toEqual({ field, message: expect.not.stringContaining('MARKER') });
  });

  it.each([
    ...['https://shop.example', 'shop.example:443', 'shop.example/n', '*', 'a.*.example', '*.10.0.0.1', 'a b'].map(
      (host) => ['allowHosts', host],
    ),
    ...['10.0.0.0/33', '10.0.0/8', 'shop.example', '010.0.0.0/8'].map((network) => ['allowNetworks', network]),
  ])('%s with %s', (field, value) => {
    expect(refusal(() => putTenant({ [field]: [value] }))?.field).toBe(`${field}.0`);
  });
});

it("allowHosts are normalized as a URL's host is", () => {
  const allowHosts = [' Shop.Example. ', '*.商店.example', '[2001:DB8:0::1]', '203.0.113.7'];
  expect(putTenant({ allowHosts }).allowHosts).toEqual([
    'shop.example',
    '*.xn--czrs0t.example',
    '2001:db8::1',
    '203.0.113.7',
  ]);
});
