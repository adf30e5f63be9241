import { describe, expect, it } from 'vitest';
import { commandLine } from '../../cli/run.js';
import { service } from '../shared-service.js';

const tenants = (args: string, input?: string) => commandLine(service)(`tenants ${args}`, { input });
const url = 'https://shop.example/notify';

describe.concurrent('callbackd tenants', () => {
  it('applies an edited export after a dry run, keeps the secrets, and records who did it', async () => {
    const path = '/v1/tenants/filed/endpoints/main';
    const before = (await service.api.put(path, { url, auth: { type: 'bearer', token: 'MARKER' } })).body;
    const { stdout: exported } = await tenants('export --tenant filed');
    expect(exported).toBe(
      `---\ntenant: filed\nendpoints:\n  main:\n    url: ${url}\n    auth:\n      type: bearer\n      token: "***"\n`,
    );

    const edited = `${exported.replace('notify', 'v2')}---\ntenant: filed-2\nratePerSecond: 5\n`;
    const difference = `~ endpoint main of filed\n    url: ${url} -> https://shop.example/v2\n+ tenant filed-2\n    ratePerSecond: 5\n`;
    expect(await tenants('apply - --dry-run', edited)).toMatchObject({ code: 0, stdout: difference });
    expect((await service.api.get(path)).body).toEqual(before);

    expect(await tenants('apply -', edited)).toMatchObject({
      code: 0,
      stdout: difference,
      stderr: 'Applied: 1 added, 1 changed.\n',
    });
    expect((await service.api.get(path)).body).toMatchObject({
      url: 'https://shop.example/v2',
      secrets: before.secrets,
    });
    expect((await service.api.get('/v1/audit?tenant=filed&action=endpoint.update')).body.items).toMatchObject([
      { actor: { name: 'CALLBACKD_API_KEY' }, changes: { url: { from: url } }, confirmed: true },
    ]);
  });

  it('names each fault with its line, and changes nothing, even if the fault is in a later call', async () => {
    const good = Array.from({ length: 500 }, (_, index) => `tenant: unfiled-${index}\n---\n`).join('');
    const bad = `tenant: unfiled\npolicy: alipai\nendpoints:\n  main:\n    url: ${url}\n    auth: {type: bearer, token: "***"}\n---\ntenant: unfiled-0\n`;
    const { code, stderr } = await tenants('apply -', good + bad);
    expect([code, ...stderr.trim().split('\n')]).toEqual([
      2,
      'standard input:1008: this tenant is also at standard input:1; keep one',
      expect.stringMatching(/^standard input:1002: policy does not exist; write alipay/),
      expect.stringMatching(/^standard input:1006: endpoints.main.auth.token stands for a stored secret/),
      '3 faults. Nothing was changed.',
    ]);
    expect((await service.api.get('/v1/tenants?q=unfiled')).body.items).toEqual([]);
  });

  it('prunes endpoints, and in a dry run lists the tenants that would go', async () => {
    for (const name of ['pruned', 'unlisted']) await service.api.put(`/v1/tenants/${name}/endpoints/main`, { url });
    const { stdout } = await tenants('apply - --prune --dry-run', 'tenant: pruned');
    expect(stdout).toMatch(/^- endpoint main of pruned;[^]*^- tenant unlisted, with its endpoints/m);
    expect(stdout).not.toContain('- tenant pruned');

    await service.api.post('/v1/tenant-settings', { items: [{ tenant: 'pruned' }], prune: true });
    const statuses = ['pruned', 'unlisted'].map(
      async (name) => (await service.api.get(`/v1/tenants/${name}/endpoints/main`)).status,
    );
    expect(await Promise.all(statuses)).toEqual([404, 200]);
  });

  it('leaves one audit entry for each save when several apply at once', async () => {
    const apply = (concurrency) =>
      service.api.post('/v1/tenant-settings', { items: [{ tenant: 'raced', concurrency }] });
    const statuses = (await Promise.all([1, 2, 3, 4].map(apply))).map(({ status }) => status);
    const saves = statuses.filter((status) => status === 200).length;
    expect(statuses.filter((status) => status === 409)).toHaveLength(4 - saves);
    expect((await service.api.get('/v1/tenants/raced')).body.etag).toBe(`"${saves}"`);
    expect((await service.api.get('/v1/audit?tenant=raced')).body.items).toHaveLength(saves);
  });
});
