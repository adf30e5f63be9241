import { readdirSync } from 'node:fs';
import { expect, it, vi } from 'vitest';
import { loadSettings } from '../../../src/config/settings.js';

const MODULES = new URL('../../../src/modules/', import.meta.url);

/** The folders of src/modules whose Nest module is imported for a role. */
async function foldersLoadedBy(role: string) {
  const loaded = new Set<string>();
  vi.resetModules();
  for (const file of readdirSync(MODULES, { recursive: true, encoding: 'utf8' })) {
    if (!file.endsWith('.module.ts')) continue;
    vi.doMock(new URL(file, MODULES).pathname, (importOriginal) => {
      loaded.add(file.split('/')[0]);
      return importOriginal();
    });
  }
  const { AppModule } = await import('../../../src/app/app.module.js');
  await AppModule.forRole(role, loadSettings({ CALLBACKD_ENCRYPTION_KEY: Buffer.alloc(32, 1).toString('base64') }));
  return [...loaded].sort();
}

it("loads none of the API's modules in the role worker", async () => {
  expect(await foldersLoadedBy('worker')).toEqual(['audit', 'delivery', 'health', 'infrastructure', 'jobs', 'sources']);
});

it('loads neither delivery nor the background jobs in the role api', async () => {
  const folders = await foldersLoadedBy('api');
  expect(folders).toContain('callbacks');
  expect(folders.filter((folder) => folder === 'delivery' || folder === 'jobs')).toEqual([]);
});
