// Builds dist/ unless it is newer than its sources. npm runs this after `npm ci`, before a pack or an install from git,
// and before `npm start` and `npm run demo`.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, realpathSync, rmSync, statSync } from 'node:fs';
import { join } from 'node:path';

const SOURCES = ['src', 'console'];
/**
 * The build steps, each keyed by a file that it makes. They skip the type check, which is most of the time of `npm run
 * build`.
 */
const STEPS = {
  'dist/main.js': 'tsc --noCheck --declaration false',
  'dist/index.d.ts': 'tsc --noCheck -p scripts/tsconfig.types.json',
  'dist/console/index.html': 'vite build console --logLevel warn',
  'dist/portal/index.html': 'vite build console/portal --logLevel warn',
};

async function run(command) {
  // Output goes to standard error, because the caller, such as `npm pack --json`, may need standard output.
  const [code] = await once(spawn(command, { shell: true, stdio: ['ignore', 2, 2] }), 'exit');
  if (code !== 0) throw new Error(`${command} failed`);
}

const changedAt = (path) => statSync(path, { throwIfNoEntry: false })?.mtimeMs ?? 0;
const filesIn = (folder) => readdirSync(folder, { recursive: true }).map((file) => join(folder, file));

const builtAt = Math.min(...Object.keys(STEPS).map(changedAt));
if (SOURCES.flatMap(filesIn).some((file) => changedAt(file) > builtAt)) {
  if (!existsSync('node_modules/typescript')) await run('npm ci --global=false --include=dev --ignore-scripts');
  console.error('Building callbackd…');
  // Otherwise the old output of a source file that has moved would be packed too.
  rmSync('dist', { recursive: true, force: true });
  await Promise.all(Object.values(STEPS).map(run));
}

// With `npm install -g GIT_URL`, npm links its temporary clone into the prefix, and then unpacks through that link and
// deletes the clone (https://github.com/npm/cli/issues/8440). That also loses the dependencies, so they are bundled.
const { npm_config_global: global, npm_config_global_prefix: prefix, _PACOTE_NO_PREPARE_: isClone } = process.env;
const link = join(prefix ?? '', 'lib/node_modules/callbackd');
if (global && isClone && existsSync(link) && realpathSync(link) === process.cwd()) {
  rmSync(link);
  mkdirSync(link);
}
