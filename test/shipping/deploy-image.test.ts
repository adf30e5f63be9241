import { cpSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { afterAll, expect, it } from 'vitest';
import { freePort } from '../../src/dev/servers/ports.js';
import { locate } from '../../src/dev/servers/programs.js';
import { startStack } from '../../src/dev/servers/stack.js';
import { startReceiver } from '../support/receiver.js';
import { Terminal } from '../support/terminal.js';
import { until } from '../support/until.js';

const terminal = new Terminal();
afterAll(() => terminal.close());

const STEPS = readFileSync('Dockerfile', 'utf8')
  .replaceAll('\\\n', '')
  .split('\n')
  .filter((line) => /^[A-Z]/.test(line))
  .map((line) => ({ name: line.split(' ')[0], rest: line.slice(line.indexOf(' ') + 1) }));
const last = (name: string) => STEPS.findLast((step) => step.name === name)!.rest;
const quoted = (json: string) => (JSON.parse(json) as string[]).map((word) => `'${word}'`).join(' ');
const IN_CONTEXT = readFileSync('.dockerignore', 'utf8').match(/(?<=^!).*/gm);

/** Runs each COPY and RUN step, with a folder in place of each stage's /app. Returns the last stage's folder. */
async function build(): Promise<string> {
  const stageFolder = (name: string) => join(terminal.folder, name);
  let cwd = '';
  for (const { name, rest } of STEPS) {
    if (name === 'FROM') mkdirSync((cwd = stageFolder(rest.split(' AS ')[1] ?? 'image')));
    if (name === 'RUN') await terminal.run(rest, { cwd });
    if (name !== 'COPY') continue;
    const [, stage, paths] = /^(?:--from=(\w+) )?(.*)/.exec(rest)!;
    const sources = paths.split(' ');
    const target = sources.pop()!;
    for (const source of sources) {
      if (!stage) expect(IN_CONTEXT).toContain(source);
      const from = stage ? source.replace('/app', stageFolder(stage)) : source;
      cpSync(from, join(cwd, target, target.endsWith('/') ? source : ''), { recursive: true, verbatimSymlinks: true });
    }
  }
  return cwd;
}

it("the Dockerfile's steps make a folder that serves, delivers and stops", async () => {
  const [major] = /(?<=^node:)\d+/.exec(last('FROM'))!;
  const node = await locate({
    command: 'node',
    needed: `Node ${major}`,
    conda: `nodejs=${major}`,
    isUsable: async () => false,
  });
  terminal.env.PATH = `${dirname(node)}:${process.env.PATH}`;
  const [cwd, stack, receiver] = await Promise.all([build(), startStack(terminal.home), startReceiver()]);
  const port = await freePort();
  const settings = {
    CALLBACKD_HOST: '127.0.0.1',
    CALLBACKD_PORT: port,
    CALLBACKD_KAFKA_BROKERS: stack.kafka.brokers.join(),
    CALLBACKD_MONGODB_URL: stack.mongo.url(),
    CALLBACKD_API_KEY: 'a-key',
    CALLBACKD_ENCRYPTION_KEY: Buffer.alloc(32, 'image').toString('base64'),
    CALLBACKD_ALLOW_NETWORKS: '127.0.0.1',
  };
  const variables = [last('ENV').replaceAll('/app', cwd), ...Object.entries(settings).map((pair) => pair.join('='))];
  const inImage = (line: string) => terminal.start(`export ${variables.join(' ')}; exec ${line}`, { cwd });
  const isHealthy = async () => (await inImage(quoted(last('HEALTHCHECK').split('CMD')[1])).exitCode()) === 0;

  try {
    expect(await isHealthy()).toBe(false);
    const service = inImage(`${quoted(last('ENTRYPOINT'))} ${quoted(last('CMD'))}`);
    await until(isHealthy, { timeoutMs: 120_000, everyMs: 1000 });
    await inImage(`callbackd send ${receiver.url('/notify')} --body paid --wait`).succeeds();
    expect(receiver.requests).toMatchObject([{ text: 'paid' }]);
    expect(await (await fetch(`http://127.0.0.1:${port}/`)).text()).toContain('/assets/');
    service.signal('SIGTERM');
    expect(await service.succeeds()).not.toMatch(/Warning/);
  } finally {
    await Promise.all([stack.kill(), receiver.close()]);
  }
});
