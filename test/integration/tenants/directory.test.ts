import { randomBytes } from 'node:crypto';
import { pino } from 'pino';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { endpointView } from '../../../src/modules/tenants/tenants.views.js';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import { nameOf } from '../../../src/domain/tenant/registration.js';
import { Mongo } from '../../../src/mongo/mongo.js';
import { TenantStore } from '../../../src/mongo/tenants/store.js';
import { TenantDirectory } from '../../../src/tenants/directory.js';
import { Registrar } from '../../../src/tenants/registrar.js';
import { Vault } from '../../../src/tenants/vault.js';
import { databaseUrl, uniqueName } from '../../support/servers.js';
import { until } from '../../support/until.js';
import { NO_AUDIT, STAFF } from '../../support/principal.js';

const [older, newer] = [randomBytes(32), randomBytes(32)];
const main = { tenant: 'shop', endpoint: 'main' };
const request = { id: '1', ...main };
const url = 'https://shop.example/';
const withToken = (token: string) => ({ url, auth: { type: 'bearer' as const, token } });

function setUp() {
  const logs: string[] = [];
  const logger = pino({}, { write: (line) => logs.push(JSON.parse(line).msg) });
  const mongo = new Mongo(databaseUrl(uniqueName()), logger);
  const store = new TenantStore(mongo);
  const directories: TenantDirectory[] = [];
  onTestFinished(async () => {
    for (const directory of directories) directory.close();
    await mongo.db.dropDatabase();
    await mongo.close();
  });
  return {
    logs,
    store,
    documents: mongo.db.collection<any>('tenants'),
    registrar: (key: Buffer = older) => new Registrar(store, new Vault([key]), PRESETS, NO_AUDIT),
    directory: async (key: Buffer = older, ...more: Buffer[]) => {
      const directory = new TenantDirectory(mongo, { encryptionKey: [key, ...more] }, logger);
      directories.push(directory);
      await directory.start();
      return directory;
    },
  };
}

describe('the tenant directory', () => {
  it('knows every change that was saved before catchUp, and concurrent writers lose none of their changes', async () => {
    const { registrar, directory } = setUp();
    const readers = [await directory(), await directory()];
    await registrar().put(STAFF, main, { url });
    const write = async (name: string) => {
      for (let count = 1; count <= 5; count++) {
        await registrar().patch(STAFF, main, { headers: { [name]: String(count) } });
        await readers[count % 2].catchUp();
        expect(readers[count % 2].route(request)?.headers?.[name]).toBe(String(count));
      }
    };
    await Promise.all(['a', 'b', 'c', 'd'].map(write));
    expect((await registrar().get(main))?.shown.headers).toEqual({ a: '5', b: '5', c: '5', d: '5' });
  });

  it("combines an endpoint's settings with its tenant's, and follows the tenant's changes and removal by polling", async () => {
    const { registrar, directory, store } = setUp();
    await registrar().put(STAFF, main, { url, concurrency: 1 });
    const known = await directory();
    expect([known.route(request)?.limits.length, known.policyOf(main)]).toEqual([1, undefined]);

    await registrar().patch(STAFF, { tenant: 'shop' }, { ratePerSecond: 5, policy: 'quick', paused: true });
    await until(() => known.isPaused(main));
    expect(known.route(request)).toMatchObject({ paused: true, limits: [{ concurrency: 1 }, { ratePerSecond: 5 }] });
    expect(known.policyOf(main)).toBe('quick');

    await store.removeTenant('shop', { at: Date.now() });
    await until(() => !known.route(request) && !known.isPaused(main));
    await registrar().put(STAFF, main, { url });
    expect(await until(() => known.route(request))).toMatchObject({ paused: false, limits: [] });
  });

  it('loads 5,000 tenants, and then reads only the one that changes', async () => {
    const { registrar, directory, documents } = setUp();
    const template = { format: 1, revision: 1, paused: false, createdAt: 0, updatedAt: 0, changedAt: new Date(0) };
    const tenants = Array.from({ length: 5000 }, (_, index) => String(100_000 + index));
    await documents.insertMany(
      tenants.map((tenant) => ({ ...template, _id: `6:${tenant}`, tenant, shown: { policy: 'quick' } })),
    );
    const known = await directory();
    expect(tenants.filter((tenant) => known.policyOf({ tenant }) !== 'quick')).toEqual([]);

    const apply = vi.spyOn(known, 'apply');
    await registrar().patch(STAFF, { tenant: '102500' }, { policy: 'alipay' });
    await until(() => known.policyOf({ tenant: '102500' }) === 'alipay');
    expect(new Set(apply.mock.calls.map(([{ tenant }]) => tenant))).toEqual(new Set(['102500']));
  });
});

describe('the encryption key', () => {
  it('can be dropped once an instance has started with a new key listed before it', async () => {
    const { registrar, directory, logs } = setUp();
    await registrar(older).put(STAFF, main, withToken('abc'));
    await directory(newer, older);
    await until(() => logs.some((line) => line.startsWith('secrets moved')));
    expect((await directory(newer)).route(request)?.headers).toEqual({ authorization: 'Bearer abc' });
  });

  it('encrypts, at start-up, the query tokens that the last release stored in the clear', async () => {
    const { registrar, directory, documents, logs } = setUp();
    const address = `${url}?shop=1&token=MARKER`;
    const spare = { ...main, endpoint: 'spare' };
    const template = { format: 1, revision: 1, paused: false, createdAt: 0, updatedAt: 0, changedAt: new Date(0) };
    const sealed = new Vault([newer]).seal(JSON.stringify({ ...withToken('abc'), url: address }), nameOf(spare));
    await documents.insertMany([
      { ...template, ...main, _id: nameOf(main), shown: { url: address } },
      { ...template, ...spare, _id: nameOf(spare), shown: { ...withToken('***'), url: address }, sealed },
    ]);
    expect(endpointView((await registrar().get(main))!).url).toBe(`${url}?shop=1&token=***`);

    await directory(newer);
    await until(() => logs.some((line) => line.startsWith('secrets moved')));
    expect(JSON.stringify(await documents.find().toArray())).not.toContain('MARKER');
    const known = await directory(newer);
    expect(known.route(request)?.url).toBe(address);
    expect(known.route({ id: '1', ...spare })).toMatchObject({
      url: address,
      headers: { authorization: 'Bearer abc' },
    });
  });

  it('that is lost holds callbacks back until their secrets are saved again', async () => {
    const { registrar, directory, logs } = setUp();
    await registrar(older).put(STAFF, main, withToken('abc'));
    const known = await directory(newer);
    expect(known.route(request)?.fault).toContain('no key in CALLBACKD_ENCRYPTION_KEY');
    await until(() => logs.some((line) => line.startsWith('no key in')));

    await expect(registrar(newer).put(STAFF, main, { url })).rejects.toMatchObject({ field: 'auth.token' });
    await registrar(newer).put(STAFF, main, withToken('def'));
    await known.catchUp();
    expect(known.route(request)).toMatchObject({ fault: undefined, headers: { authorization: 'Bearer def' } });
  });
});
