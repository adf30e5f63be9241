import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { expectWholeDemo } from '../support/dev.js';
import { Terminal } from '../support/terminal.js';
import { repositoryCopy } from './repository.js';

const terminal = new Terminal({ npm_config_audit: 'false', npm_config_fund: 'false' });
const clone = join(terminal.folder, 'callbackd');
const sources = { 'a git URL': '', 'the tarball': '' };

beforeAll(async () => {
  const repository = await repositoryCopy(terminal);
  sources['a git URL'] = `git+file://${repository}`;
  await terminal.run(`git clone -q '${repository}' '${clone}'`);
  await terminal.run('npm ci && npm pack --silent --pack-destination ..', { cwd: clone });
  sources['the tarball'] = join(
    terminal.folder,
    readdirSync(terminal.folder).find((name) => name.endsWith('.tgz'))!,
  );
});
afterAll(() => terminal.close());

it('runs the demo in a fresh clone, straight after npm ci', async () => {
  expectWholeDemo(await terminal.run('npm run demo', { cwd: clone }));
  expect(await terminal.run('git status --short', { cwd: clone })).toBe('');
});

it('packs what runs, and nothing else', async () => {
  const paths = (await terminal.run(`tar -tzf '${sources['the tarball']}'`)).trim().split('\n');
  const top = new Set(paths.map((path) => path.split('/')[1]));
  expect([...top].sort()).toEqual(['LICENSE', 'README.md', 'dist', 'node_modules', 'package.json', 'schemas']);
  expect(paths).toContain('package/dist/console/index.html');
  expect(paths.filter((path) => /^package\/node_modules\/(typescript|vite|react)\/|\.node$/.test(path))).toEqual([]);
});

describe.each(['the tarball', 'a git URL'] as const)('installed from %s', (source) => {
  function newFolder(name: string) {
    const folder = join(terminal.folder, `${name} from ${source}`);
    mkdirSync(folder);
    return folder;
  }

  it('runs the demo in a project, which can import the builder with its types', async () => {
    const cwd = newFolder('project');
    writeFileSync(join(cwd, 'package.json'), '{ "type": "module" }');
    await terminal.run(`npm install '${sources[source]}'`, { cwd });
    expectWholeDemo(await terminal.run('npx --no-install callbackd demo', { cwd }));

    const program = `import { requestRecord } from 'callbackd';
      // @ts-expect-error A request needs a url or an endpoint.
      export const never = () => requestRecord({ id: 'pay-1' });
      console.log(requestRecord({ id: 'pay-1', url: 'https://shop.example/notify', body: {} }).key);`;
    writeFileSync(join(cwd, 'produce.ts'), program);
    const tsc = `'${resolve('node_modules/.bin/tsc')}' --strict --module nodenext`;
    const types = `--typeRoots '${resolve('node_modules/@types')}' --types node`;
    expect(await terminal.run(`${tsc} ${types} produce.ts && node produce.js`, { cwd })).toBe('pay-1\n');
  });

  it('runs the demo with -g', async () => {
    const prefix = newFolder('prefix');
    const env = { npm_config_prefix: prefix };
    await terminal.run(`npm install -g '${sources[source]}'`, { env });
    expectWholeDemo(await terminal.run(`'${prefix}/bin/callbackd' demo`));
  });
});
