import { existsSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { lock } from 'proper-lockfile';
import { cacheFolder } from '../../config/cache-folder.js';

const REPORT_EVERY_MS = 10_000;

interface Installation {
  /** The folder's name in the cache. It includes the version, so a new version gets a new folder. */
  name: string;
  /** What is being installed, for the progress messages. */
  title: string;
  /**
   * Installations with the same installer run one at a time, also across processes, since they share the installer's
   * cache.
   */
  installer: string;
  install: (folder: string) => Promise<unknown>;
}

/**
 * Returns the folder of an installation in the user's cache. The first call installs it, and an interrupted install is
 * redone.
 */
export async function cached({ name, title, installer, install }: Installation): Promise<string> {
  const cache = cacheFolder();
  const folder = join(cache, name);
  const marker = join(folder, '.installed');
  if (existsSync(marker)) return folder;

  await mkdir(cache, { recursive: true });
  console.error(`Installing ${title} into ${folder} (first run only)`);
  const startedAt = Date.now();
  const seconds = (): number => Math.round((Date.now() - startedAt) / 1000);
  const ticker = setInterval(() => console.error(`  still installing ${title}, ${seconds()} s`), REPORT_EVERY_MS);
  const release = await lock(join(cache, installer), {
    realpath: false,
    retries: { retries: 3600, factor: 1, minTimeout: 500 },
  });
  try {
    if (!existsSync(marker)) {
      await rm(folder, { recursive: true, force: true });
      await install(folder);
      await writeFile(marker, '');
    }
  } finally {
    clearInterval(ticker);
    await release();
  }
  console.error(`Installed ${title} in ${seconds()} s`);
  return folder;
}
