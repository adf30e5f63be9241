import { readFileSync } from 'node:fs';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { cacheFolder } from './cache-folder.js';

interface Announcement {
  pid: number;
  env: Record<string, string>;
}

const file = (): string => join(cacheFolder(), 'dev.json');

/**
 * Returns the settings of the `callbackd dev` that this user is running, so that a second terminal needs no settings.
 */
export function devEnvironment(): Record<string, string> {
  try {
    const { pid, env } = JSON.parse(readFileSync(file(), 'utf8')) as Announcement;
    // Signal 0 throws if the process is gone, as when it was killed before it could remove the file.
    process.kill(pid, 0);
    return env;
  } catch {
    return {};
  }
}

/** Makes `devEnvironment` return `env` until the returned function is called. The latest `dev` to start wins. */
export async function announceDev(env: Record<string, string>): Promise<() => Promise<void>> {
  await mkdir(dirname(file()), { recursive: true });
  await writeFile(file(), JSON.stringify({ pid: process.pid, env } satisfies Announcement), { mode: 0o600 });
  return async () => {
    if (devEnvironment().CALLBACKD_URL === env.CALLBACKD_URL) await rm(file(), { force: true });
  };
}
