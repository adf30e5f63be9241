import { cpSync, symlinkSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { expect, it } from 'vitest';
import { devBanner, expectWholeDemo } from '../../support/dev.js';
import { readPage } from '../../support/markdown.js';
import { processesWith } from '../../support/processes.js';
import { Terminal } from '../../support/terminal.js';
import { until } from '../../support/until.js';

/**
 * These are skipped: this checkout has had its `npm ci`, and `npm test` is running. `npm run test:install` starts from
 * a fresh clone.
 */
const ALREADY_DONE = /^npm (ci|test)\b/;
const DEMO = /^npm run demo\b/;
const lines = readPage('README.md')
  .blocks('sh')
  .flatMap((block) => block.replaceAll('\\\n', '').split('\n'))
  .filter((line) => line.trim() && !ALREADY_DONE.test(line));

/** Opens a terminal in a copy of the built checkout, so that nothing is built again or left in the real one. */
function inCheckout() {
  const terminal = new Terminal({ CALLBACKD_PORT: '0', npm_config_ignore_scripts: 'true', npm_config_offline: 'true' });
  terminal.env.npm_config_cache = join(terminal.home, 'npm');
  for (const name of ['package.json', 'dist']) cpSync(name, join(terminal.folder, name), { recursive: true });
  symlinkSync(resolve('node_modules'), join(terminal.folder, 'node_modules'));
  return terminal;
}

it.concurrent("runs the README's demo to its outcome", { timeout: 240_000 }, async ({ onTestFinished }) => {
  const terminal = inCheckout();
  onTestFinished(() => terminal.close());
  expectWholeDemo(await terminal.run(lines.find((line) => DEMO.test(line))!));
  expect(processesWith(terminal.home)).toEqual([]);
});

it.concurrent("runs the README's other commands beside npm start", { timeout: 240_000 }, async ({ onTestFinished }) => {
  const terminal = inCheckout();
  onTestFinished(() => terminal.close());
  const [start, ...others] = lines.filter((line) => !DEMO.test(line));
  const dev = terminal.start(start);
  const { api } = await devBanner(dev);

  expect(others).not.toEqual([]);
  for (const line of others) {
    await terminal.run(line);
    // Each command's effect is awaited, as a person would read the reply before typing the next.
    await until(async () => (await api.get('/v1/tiers')).body.requested?.waiting === 0, { everyMs: 250 });
  }

  dev.signal('SIGINT');
  await dev.exitCode();
  expect(processesWith(terminal.home)).toEqual([]);
});
