import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { cached } from '../../../../src/dev/servers/cache.js';
import { JAVA, locate, MONGOD } from '../../../../src/dev/servers/programs.js';
import { scratchFolder } from '../../../support/scratch.js';

let cache: string;
let bin: string;

beforeEach(() => {
  const home = scratchFolder();
  cache = join(home, 'callbackd');
  bin = scratchFolder();
  vi.stubEnv('XDG_CACHE_HOME', home);
  vi.stubEnv('PATH', bin);
  vi.spyOn(console, 'error').mockImplementation(() => {});
});

afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const program = (name: string, script = '') => writeFileSync(join(bin, name), `#!/bin/sh\n${script}`, { mode: 0o755 });
/** A fake installer, which makes the folder that follows --prefix and writes its arguments there. */
const installer = (name: string) => program(name, `/bin/mkdir "$4"; echo ${name} "$@" > "$4/asked"`);

describe('the cache of installations', () => {
  const tool = { name: 'tool-1', title: 'a tool', installer: 'test' };

  it('installs only once for concurrent and later callers, and reports that it does', async () => {
    const install = vi.fn(async (folder: string) => mkdirSync(folder));
    const folders = await Promise.all([cached({ ...tool, install }), cached({ ...tool, install })]);
    folders.push(await cached({ ...tool, install }));

    expect(install).toHaveBeenCalledOnce();
    expect(new Set(folders)).toEqual(new Set([join(cache, 'tool-1')]));
    expect(console.error).toHaveBeenCalledWith(expect.stringContaining('Installing a tool'));
  });

  it('starts again after an installation that was interrupted', async () => {
    async function cutShort(folder: string) {
      mkdirSync(join(folder, 'half'), { recursive: true });
      throw new Error('the network is down');
    }
    await expect(cached({ ...tool, install: cutShort })).rejects.toThrow('the network is down');

    const folder = await cached({ ...tool, install: async (folder) => mkdirSync(folder) });

    expect(readdirSync(folder)).not.toContain('half');
  });
});

describe('locating a program', () => {
  it('prefers the one on PATH', async () => {
    program('mongod');
    installer('micromamba');
    expect(await locate(MONGOD)).toBe(join(bin, 'mongod'));
    expect(existsSync(cache)).toBe(false);
  });

  it.each(['micromamba', 'mamba', 'conda'])(
    'uses %s to install a pinned version, from conda-forge alone',
    async (name) => {
      installer(name);
      const path = await locate(MONGOD);
      expect(path).toMatch(/callbackd\/mongodb-[\d.]+\/bin\/mongod$/);
      const asked = readFileSync(join(path, '../../asked'), 'utf8');
      expect(asked).toMatch(new RegExp(`^${name} create .* --override-channels -c conda-forge mongodb=\\d`));
    },
  );

  it.each([
    ['echo \'openjdk version "21.0.4" 2024-07-16\' >&2', true],
    ["echo 'Picked up JAVA_TOOL_OPTIONS: -Xss1m'; echo 'java version \"17\"'", true],
    ['echo \'openjdk version "11.0.24"\' >&2', false],
    ['echo \'java version "1.8.0_422"\' >&2', false],
    ['echo "Unable to locate a Java Runtime"; exit 1', false],
  ])('for a java that does `%s`, finds it usable: %s', async (script, isFit) => {
    program('java', script);
    installer('conda');
    expect(await locate(JAVA)).toBe(isFit ? join(bin, 'java') : join(cache, 'openjdk-17/bin/java'));
  });

  it('says what to install when there is no installer', async () => {
    await expect(locate(MONGOD)).rejects.toThrow(/install MongoDB 7 or later[^]*micromamba[^]*docker compose up/);
  });
});
