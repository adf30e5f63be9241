import { readFileSync } from 'node:fs';
import { describe, expect, it } from 'vitest';

const lock = JSON.parse(readFileSync('package-lock.json', 'utf8'));
const packages = Object.entries<Record<string, unknown>>(lock.packages).filter(([path]) => path !== '');
const having = (test: (entry: Record<string, unknown>) => unknown) =>
  packages.filter(([, entry]) => test(entry)).map(([path]) => path.split('node_modules/').at(-1));

/** Read a new package's install script before you add it here. None may send telemetry. */
const READ_INSTALL_SCRIPTS = {
  protobufjs: 'compares version ranges, offline',
  esbuild: 'for development only; finds its binary, which npm has installed',
  fsevents: 'for development on macOS only',
};

describe('the dependencies', () => {
  it('have no install script other than those that have been reviewed', () => {
    expect(having((entry) => entry.hasInstallScript).filter((name) => !(name! in READ_INSTALL_SCRIPTS))).toEqual([]);
  });

  it('are the same on every system, as the package bundles them', () => {
    expect(having((entry) => !entry.dev && (entry.os || entry.cpu))).toEqual([]);
  });

  it('are locked by hash, and name no registry', () => {
    expect(having((entry) => entry.resolved || !entry.integrity)).toEqual([]);
  });
});
