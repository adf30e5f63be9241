import { describe, expect, it } from 'vitest';
import { Edit } from '../../../../../console/src/tenants/editing/changes.js';
import { secretRowsOf, textsOf } from '../../../../../console/src/tenants/editing/form-values.js';
import { newAuthority } from '../../../../support/merchants/authority.js';
import { inMemory, MAIN } from '../../../tenants/in-memory.js';

const { cert, key } = await (await newAuthority()).issue('Platform');
const STORED = {
  url: 'https://shop.example/n?token=in-query&shop=1&sig=second',
  types: [],
  ratePerSecond: 5,
  signing: { scheme: 'stripe', secrets: ['first-secret', 'second-secret'] },
  headers: { 'X-Api-Key': 'in-header', 'X-Old': '1' },
  auth: { type: 'basic', username: 'shop', password: 'hunter2' },
  tls: { cert, key },
};
const replace = (name: string, value?: string) => ({ [`fate:${name}`]: 'replace', [name]: value });
const remove = (name: string) => ({ [`fate:${name}`]: 'remove' });

/** Opens the editor on stored settings, types into it, and has the service's own rules save the change. */
async function edited(typed: object, stored: object = STORED, meanwhile?: (shop) => Promise<unknown>) {
  const shop = inMemory();
  await shop.put(MAIN, stored);
  const opened = await shop.view(MAIN);
  await meanwhile?.(shop);
  const change = new Edit({ ...textsOf(opened), ...typed }, opened).change(await shop.view(MAIN));
  await shop.patch(MAIN, change);
  return { opened, change, profile: shop.profile(MAIN) };
}

describe('the editor', () => {
  it('has no mask in any field, and a row for each secret', async () => {
    const { opened, change } = await edited({});
    expect(change).toEqual({});
    expect(JSON.stringify(textsOf(opened))).not.toContain('***');
    expect(secretRowsOf(opened).map(({ label }) => label)).toEqual([
      'Signing secret',
      'Signing secret',
      'token in the URL',
      'sig in the URL',
      'Header X-Api-Key',
      'Password',
      'Client key',
    ]);
  });

  it('sends only what was changed', async () => {
    expect((await edited({ ratePerSecond: undefined, concurrency: '2' })).change).toEqual({
      ratePerSecond: null,
      concurrency: 2,
    });
  });

  it.each<[object, object]>([
    [{ types: 'a,b  c.*, ' }, { types: ['a', 'b', 'c.*'] }],
    [replace('auth.password', ' new pw'), { auth: { ...STORED.auth, password: ' new pw' } }],
    [replace('auth.password'), { auth: { ...STORED.auth, password: '' } }],
    [remove('auth.password'), { auth: undefined }],
    [{ 'auth.username': 'other' }, { auth: { ...STORED.auth, username: 'other' } }],
    [
      { 'auth.type': 'bearer', 'auth.username': undefined, 'auth.token': 't' },
      { auth: { type: 'bearer', token: 't' } },
    ],
    [remove('signing.secrets.0'), { signing: { scheme: 'stripe', secrets: ['second-secret'] } }],
    [
      replace('signing.secrets.1', 'third-secret'),
      { signing: { scheme: 'stripe', secrets: ['first-secret', 'third-secret'] } },
    ],
    [{ 'signing.scheme': undefined }, { signing: undefined }],
    [
      { headers: 'x-old: 2\r\n\n X-At : 10:30 ' },
      { headers: { 'X-Api-Key': 'in-header', 'x-old': '2', 'X-At': '10:30' } },
    ],
    [{ ...remove('headers.X-Api-Key'), headers: 'X-New-Key: k' }, { headers: { 'X-New-Key': 'k' } }],
    [replace('headers.X-Api-Key', 'k'), { headers: { 'X-Api-Key': 'k', 'X-Old': '1' } }],
    [remove('tls.key'), { tls: undefined }],
    [remove('url.0'), { url: 'https://shop.example/n?shop=1&sig=second' }],
    [replace('url.1', 'a&b$&%2B'), { url: 'https://shop.example/n?token=in-query&shop=1&sig=a%26b$%26%2B' }],
    [{ url: 'https://shop.example/v2' }, { url: 'https://shop.example/v2?token=in-query&sig=second' }],
    [{ url: 'https://shop.example/v2?token=typed' }, { url: 'https://shop.example/v2?token=typed&sig=second' }],
    [
      { url: 'https://new.example/', ...remove('url.0'), ...replace('url.1', 's') },
      { url: 'https://new.example/?sig=s' },
    ],
  ])('changes nothing else with %j', async (typed, difference) => {
    expect((await edited(typed)).profile).toEqual({ ...STORED, ...difference });
  });

  it.each<[object, string]>([
    [{ url: 'https://shop.example/v2' }, 'https://shop:pw@shop.example/v2'],
    [replace('url.0', 'p@ss'), 'https://shop:p%40ss@shop.example/n'],
    [remove('url.0'), 'https://shop.example/n'],
  ])('treats the password in a URL as a secret of its own, with %j', async (typed, url) => {
    expect((await edited(typed, { url: 'https://shop:pw@shop.example/n' })).profile.url).toBe(url);
  });

  it('removes the chosen signing secret, and keeps one that a colleague has added', async () => {
    const { profile } = await edited(remove('signing.secrets.0'), STORED, (shop) =>
      shop.rotate(MAIN, { secret: 'their-secret' }),
    );
    expect(profile.signing?.secrets).toEqual(['their-secret', 'second-secret']);
  });

  it.each<[object, string]>([
    [{ headers: 'X-A: 1\nsecret' }, 'Headers: has no colon in line 2'],
    [{ headers: 'X-A: 1\nx-a: 2' }, 'Headers: has one name twice'],
    [{ url: 'https://new.example/' }, 'URL: is at another host'],
    [{ ...remove('signing.secrets.0'), ...remove('signing.secrets.1') }, 'Signature: needs a secret'],
  ])('refuses %j', async (typed, message) => {
    await expect(edited(typed)).rejects.toThrow(message);
  });
});
