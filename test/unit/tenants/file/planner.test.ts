import { describe, expect, it } from 'vitest';
import { PRESETS } from '../../../../src/domain/policy/presets.js';
import { entryOf, entrySchema } from '../../../../src/tenants/file/entry.js';
import { Planner } from '../../../../src/tenants/file/planner.js';
import { ProfileEditor } from '../../../../src/tenants/profile-editor.js';
import { newAuthority } from '../../../support/merchants/authority.js';
import { inMemory, MAIN, SHOP } from '../in-memory.js';

// Only addresses are used, so that no name is looked up. Nothing here opens a socket.
const [HERE, THERE] = ['93.184.216.34', '93.184.216.35'];
const url = `https://${HERE}/notify`;
const MERCHANT = { kind: 'merchant', name: 'bo', role: 'operate', tenant: 'shop' } as const;
const { cert, key } = await (await newAuthority()).issue('Platform');

async function shopWith(settings: object = { url }) {
  const shop = inMemory();
  await shop.put(MAIN, settings);
  const planner = new Planner(new ProfileEditor(shop.vault, PRESETS), shop.vault);
  const stored = () => [...shop.documents.values()];
  return {
    ...shop,
    exported: () =>
      JSON.parse(
        JSON.stringify(
          entryOf(
            stored().find((it) => !it.endpoint)!,
            stored().filter((it) => it.endpoint),
          ),
        ),
      ),
    async apply(entry, options = {}) {
      const plan = await planner.plan(entrySchema.parse(entry), stored(), options);
      const saves = plan.faults.length > 0 ? [] : [...plan.first, ...plan.endpoints, ...plan.last];
      for (const { registration } of saves) await shop.store.save(registration);
      return { ...plan, saves: saves.map(({ registration }) => registration) };
    },
  };
}

describe('applying an export', () => {
  const settings = {
    url: `${url}?token=MARKER-query`,
    types: [],
    signing: { scheme: 'github', secrets: ['MARKER-signing'] },
    headers: { 'X-Api-Key': 'MARKER-header', 'X-Shop': '42' },
    auth: { type: 'basic', username: 'MARKER-key', password: '' },
    tls: { cert, key },
  };

  it('changes nothing, and the export has no secret', async () => {
    const shop = await shopWith(settings);
    expect(JSON.stringify(shop.exported())).not.toMatch(/MARKER|PRIVATE KEY/);
    expect(await shop.apply(shop.exported())).toMatchObject({ differences: [], faults: [] });
  });

  it('keeps a rotation, a new password and a disablement from after the export', async () => {
    const shop = await shopWith(settings);
    const entry = shop.exported();
    await shop.rotate(MAIN);
    const stored = await shop.patch(MAIN, { auth: { username: 'shop', password: 'newer' } });
    const disabled = { reason: 'gone', at: 1, failingSince: 0, lastError: 'bad_status' };
    await shop.store.save({ ...stored, paused: true, disabled });
    const before = shop.profile(MAIN);

    entry.endpoints.main.concurrency = '2';
    expect((await shop.apply(entry)).saves).toMatchObject([{ paused: true, disabled, stamps: stored!.stamps }]);
    expect(shop.profile(MAIN)).toEqual({ ...before, concurrency: 2 });
  });

  it('removes an endpoint that it leaves out only when pruning', async () => {
    const shop = await shopWith();
    expect((await shop.apply(SHOP)).differences).toEqual([]);
    expect((await shop.apply(SHOP, { prune: true })).removals).toMatchObject([MAIN]);
  });

  it('allows a new host before an endpoint moves there, and forbids the old one afterwards', async () => {
    const shop = await shopWith();
    await shop.patch(SHOP, { allowHosts: [HERE] });
    expect((await shop.apply({ ...SHOP, allowHosts: [THERE] })).faults).toMatchObject([{ path: ['allowHosts'] }]);

    const { saves } = await shop.apply({
      ...SHOP,
      allowHosts: [THERE],
      endpoints: { main: { url: `https://${THERE}/` } },
    });
    expect(saves.map(({ revision, shown }) => [revision, shown.allowHosts ?? shown.url])).toEqual([
      [3, [HERE, THERE]],
      [2, `https://${THERE}/`],
      [4, [THERE]],
    ]);
  });
});

describe('an endpoint that its merchant has changed', () => {
  async function moved() {
    const shop = await shopWith({ url, concurrency: 2 });
    const older = shop.exported();
    await shop.registrar.patch(MERCHANT, MAIN, { url: `https://${THERE}/`, types: ['a'], headers: { 'X-Shop': '1' } });
    return { shop, older };
  }

  it("is exported without the merchant's settings, which then stay the merchant's", async () => {
    const { shop } = await moved();
    const [entry, before] = [shop.exported(), shop.profile(MAIN)];
    expect(entry.endpoints).toEqual({ main: { managedBy: 'merchant', concurrency: 2 } });
    entry.endpoints.main.concurrency = 3;
    expect((await shop.apply(entry)).saves).toMatchObject([{ setByMerchant: { url: true } }]);
    expect(shop.profile(MAIN)).toEqual({ ...before, concurrency: 3 });
  });

  it('is moved back or pruned by an older file only with overwrite', async () => {
    const { shop, older } = await moved();
    expect((await shop.apply(older)).faults).toMatchObject([{ path: ['endpoints', 'main', 'url'] }]);
    expect((await shop.apply(SHOP, { prune: true })).removals).toEqual([]);
    expect((await shop.apply(SHOP, { prune: true, overwrite: true })).removals).toMatchObject([MAIN]);
    expect((await shop.apply(older, { overwrite: true })).saves).toMatchObject([
      { shown: { url }, setByMerchant: undefined },
    ]);
  });

  it("keeps the merchant's credentials at staff's URL", async () => {
    const shop = await shopWith();
    await shop.registrar.patch(MERCHANT, MAIN, { auth: { type: 'bearer', token: 'abc' }, headers: { 'X-Key': 'def' } });
    expect(shop.exported().endpoints).toEqual({ main: { url } });
    expect((await shop.apply(shop.exported())).differences).toEqual([]);
    for (const field of ['auth', 'headers']) {
      const { faults } = await shop.apply({ ...SHOP, endpoints: { main: { url, [field]: null } } });
      expect(faults).toMatchObject([{ path: ['endpoints', 'main', field] }]);
    }
  });
});
