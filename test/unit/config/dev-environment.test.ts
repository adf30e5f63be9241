import { spawnSync } from 'node:child_process';
import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { announceDev, devEnvironment } from '../../../src/config/dev-environment.js';
import { scratchFolder } from '../../support/scratch.js';

const first = { CALLBACKD_URL: 'http://127.0.0.1:10001' };
const second = { CALLBACKD_URL: 'http://127.0.0.1:10002' };
let file: string;

beforeEach(() => {
  const home = scratchFolder();
  vi.stubEnv('XDG_CACHE_HOME', home);
  file = join(home, 'callbackd/dev.json');
});
afterEach(() => void vi.unstubAllEnvs());

describe('the settings of a running `callbackd dev`', () => {
  it('are found by the same user until it withdraws them', async () => {
    const withdraw = await announceDev(first);
    expect(devEnvironment()).toEqual(first);
    expect(statSync(file).mode & 0o077).toBe(0);
    await withdraw();
    expect(devEnvironment()).toEqual({});
  });

  it('stay those of the later `dev` when an earlier one stops', async () => {
    const withdrawFirst = await announceDev(first);
    await announceDev(second);
    await withdrawFirst();
    expect(devEnvironment()).toEqual(second);
  });

  it('are ignored once that process has crashed', async () => {
    await announceDev(first);
    const { pid } = spawnSync('true');
    writeFileSync(file, JSON.stringify({ ...JSON.parse(readFileSync(file, 'utf8')), pid }));
    expect(devEnvironment()).toEqual({});
  });
});
