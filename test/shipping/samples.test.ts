import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, it } from 'vitest';
import { CALLBACKD, devBanner } from '../support/dev.js';
import { AWKWARD_POLICY, checkSample, SAMPLE_CASES } from '../support/samples.js';
import { Terminal } from '../support/terminal.js';

// It needs Java 17, PHP 8, and Python 3 with `venv`. `npm test` runs the samples for Node.
const terminal = new Terminal();
let api: Awaited<ReturnType<typeof devBanner>>['api'];

beforeAll(async () => {
  writeFileSync(join(terminal.folder, 'callbackd.yaml'), AWKWARD_POLICY);
  await terminal.run('python3 -m venv .venv && .venv/bin/pip install cryptography');
  process.env.TEST_PYTHON = join(terminal.folder, '.venv/bin/python');
  ({ api } = await devBanner(terminal.start(`${CALLBACKD} dev --port 0`)));
});
afterAll(() => terminal.close());

describe.each(['Python', 'Java', 'PHP'])("the portal's sample in %s", (language) => {
  it.each(Object.keys(SAMPLE_CASES))('receives callbacks with %s', (name) => checkSample(api, language, name));
});
