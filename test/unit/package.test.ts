import { readFileSync } from 'node:fs';
import { minVersion, satisfies } from 'semver';
import { describe, expect, it } from 'vitest';

const lock = JSON.parse(readFileSync('package-lock.json', 'utf8'));
const packages = Object.entries<Record<string, any>>(lock.packages).filter(([path]) => path !== '');
const having = (test: (entry: Record<string, any>) => unknown) =>
  packages.filter(([, entry]) => test(entry)).map(([path]) => path.split('node_modules/').at(-1));

/** Read a new package's install script before you add it here. None may send telemetry. */
const READ_INSTALL_SCRIPTS = {
  protobufjs: 'compares version ranges, offline',
  esbuild: 'for development only; finds its binary, which npm has installed',
  fsevents: 'for development on macOS only',
};

/**
 * NestJS 12 pins these two, which ask for Node 22. The service never loads them. npm applies no override to a bundled
 * dependency, and NestJS 11 pins a Fastify that lacks security fixes.
 */
const NEVER_LOADED = {
  cookie: "only Fastify's `inject` loads it, which is for tests",
  'file-type': "only NestJS's FileTypeValidator loads it, which is for uploaded files",
};

describe('the dependencies', () => {
  it('support the oldest Node that package.json promises, except for two that are never loaded', () => {
    const oldest = minVersion(JSON.parse(readFileSync('package.json', 'utf8')).engines.node)!;

    const tooNew = having(({ engines }) => !satisfies(oldest, engines?.node ?? '*'));
    expect(new Set(tooNew)).toEqual(new Set(Object.keys(NEVER_LOADED)));
  });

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
