import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { nameOf } from '../../../../src/domain/tenant/registration.js';
import { newAuthority } from '../../../support/merchants/authority.js';
import { inMemory, MAIN, SHOP } from '../in-memory.js';

const url = 'https://shop.example/notify';
const SETTINGS = {
  url: `${url}?token=in-the-query`,
  signing: { scheme: 'stripe', secrets: ['first-secret', 'second-secret'] },
  headers: { 'X-Api-Key': 'in-a-header', 'X-Shop': '42' },
  auth: { type: 'basic', username: 'shop', password: 'hunter2' },
};

async function shopWith(settings: object = SETTINGS) {
  const shop = inMemory();
  await shop.put(MAIN, settings);
  return shop;
}

const refusedField = async (save: () => Promise<unknown>) => {
  try {
    await save();
    return undefined;
  } catch (error: any) {
    return error.errors?.[0].field ?? error.field ?? error;
  }
};

describe('a list of signing secrets', () => {
  it('keeps the old secret when a rotation is saved twice', async () => {
    const shop = await shopWith({ url, signing: { scheme: 'stripe', secrets: ['the-old-secret'] } });
    for (const _ of [1, 2]) await shop.patch(MAIN, { signing: { secrets: ['the-new-secret', '***'] } });
    expect(shop.profile(MAIN).signing?.secrets).toEqual(['the-new-secret', 'the-old-secret']);
  });

  it('can drop the first of two by naming the second, as often as it is sent', async () => {
    const shop = await shopWith();
    const { fingerprint } = (await shop.view(MAIN)).secrets[1];
    for (const _ of [1, 2]) await shop.patch(MAIN, { signing: { secrets: [{ fingerprint }] } });
    expect(shop.profile(MAIN).signing?.secrets).toEqual(['second-secret']);
  });
});

describe('what is shown of a secret', () => {
  it('stays the same until that secret is replaced', async () => {
    onTestFinished(() => void vi.useRealTimers());
    vi.setSystemTime('2026-01-01T00:00:00Z');
    const shop = await shopWith();
    const before = (await shop.view(MAIN)).secrets;
    expect(before.map(({ field }) => field)).toEqual([
      'signing.secrets.0',
      'signing.secrets.1',
      'url',
      'headers.X-Api-Key',
      'auth.password',
    ]);

    vi.setSystemTime('2026-02-01T00:00:00Z');
    await shop.put(MAIN, { ...(await shop.view(MAIN)), auth: { ...SETTINGS.auth, password: 'hunter3' } });
    const after = (await shop.view(MAIN)).secrets;
    expect(after.slice(0, 4)).toEqual(before.slice(0, 4));
    expect(after[4].setAt).toBe('2026-02-01T00:00:00.000Z');
    expect(after[4].fingerprint).not.toBe(before[4].fingerprint);
  });

  it("can't be computed without the encryption key, nor by saving a guess under another tenant", async () => {
    const [shop, elsewhere] = [await shopWith(), await shopWith()];
    const other = { tenant: 'other', endpoint: 'main' };
    await shop.put(other, SETTINGS);
    const views = await Promise.all([shop.view(MAIN), shop.view(other), elsewhere.view(MAIN)]);
    expect(new Set(views.map(({ secrets }) => secrets[4].fingerprint)).size).toBe(3);
  });

  it('has a fingerprint and no age if format 1 stored it, also after another setting is changed', async () => {
    const shop = await shopWith();
    delete shop.documents.get(nameOf(MAIN))!.stamps;
    const { secrets } = await shop.view(MAIN);
    expect(secrets[0]).toMatchObject({ fingerprint: expect.stringMatching(/^[\da-f]{8}$/), setAt: null, newest: true });
    await shop.patch(MAIN, { ratePerSecond: 5 });
    expect((await shop.view(MAIN)).secrets).toEqual(secrets);
  });
});

describe('a change is refused, and nothing is saved,', () => {
  it.each<[string, object]>([
    ['auth.password', { auth: { password: '***newpw' } }],
    ['auth.password', { auth: { password: 'newpw***' } }],
    ['auth.password', { auth: { password: '**' } }],
    ['auth.token', { auth: { type: 'bearer', token: '***' } }],
    ['auth.clientId', { auth: { type: 'oauth2', tokenUrl: url, clientId: '***', clientSecret: 'secret' } }],
    ['headers.X-Renamed', { headers: { 'X-Api-Key': null, 'X-Renamed': '***' } }],
    ['headers.X-Other-Key', { headers: { 'X-Api-Key': null, 'X-Other-Key': '***' } }],
    ['headers.X-Api-Key', { headers: { 'X-Api-Key': 'Key ***' } }],
    ['url', { url: `${url}?token=***new` }],
    ['url', { url: `${url}?renamed=***` }],
    ['signing.secrets.0', { signing: { secrets: ['***new-secret'] } }],
    ['signing.secrets.0', { signing: { secrets: [{ fingerprint: '00000000' }] } }],
    ['signing.secrets.2', { signing: { secrets: ['***', '***', '***'] } }],
    ['signing.secrets.0', { signing: { secrets: ['x'] } }],
    ['signing.secrets.0', { signing: { scheme: 'standard-webhooks', secrets: ['whsec_AA=='] } }],
    ['types.0', { types: ['a; b'] }],
    ['types.0', { types: ['a,b'] }],
    ['secrets.0', { secrets: ['a misplaced secret'] }],
  ])('at %s for %j', async (field, change) => {
    const shop = await shopWith();
    expect(await refusedField(() => shop.patch(MAIN, change))).toBe(field);
    expect(shop.profile(MAIN)).toEqual(SETTINGS);
  });

  it.each<[string, object, object]>([
    ['url', MAIN, { url: 'https://elsewhere.example' }],
    [
      'auth.tokenUrl',
      MAIN,
      { auth: { type: 'oauth2', tokenUrl: 'https://id.example', clientId: 'a', clientSecret: 'b' } },
    ],
    ['allowHosts', SHOP, { allowHosts: ['*.shop.example'] }],
    ['allowHosts', SHOP, { allowHosts: [] }],
  ])('at %s if an endpoint would be outside the allowed hosts, case %#', async (field, addressee, change) => {
    const shop = await shopWith({ url });
    await shop.patch(SHOP, { allowHosts: ['shop.example'] });
    expect(await refusedField(() => shop.patch(addressee, change))).toBe(field);
  });
});

it('an expired client certificate is refused, unless it is the stored one', async () => {
  const { cert, key } = await (await newAuthority()).issue('Platform');
  const [withIt, without] = [await shopWith({ url, tls: { cert, key } }), await shopWith({ url })];
  onTestFinished(() => void vi.useRealTimers());
  vi.setSystemTime('2200-01-01T00:00:00Z');
  expect(await refusedField(() => without.patch(MAIN, { tls: { cert, key } }))).toBe('tls.cert');
  expect(await refusedField(() => withIt.patch(MAIN, { ratePerSecond: 5 }))).toBeUndefined();
});

it('settings that an earlier release accepted do not block a change to another', async () => {
  const shop = await shopWith({ url });
  shop.documents.get(nameOf(SHOP))!.shown = { allowHosts: ['other.example'] };
  shop.documents.get(nameOf(MAIN))!.shown = { url, signing: { scheme: 'stripe', secrets: ['x'] } };
  expect(await refusedField(() => shop.patch(MAIN, { ratePerSecond: 5 }))).toBeUndefined();
  expect(await refusedField(() => shop.patch(SHOP, { allowHosts: ['third.example'] }))).toBeUndefined();
});
