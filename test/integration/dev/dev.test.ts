import { once } from 'node:events';
import { readdirSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { apiClient } from '../../support/api-client.js';
import { CALLBACKD, devBanner } from '../../support/dev.js';
import { processesWith } from '../../support/processes.js';
import { type Job, Terminal } from '../../support/terminal.js';
import { until } from '../../support/until.js';

const nothingRunsIn = ({ home }: Terminal) => expect.poll(() => processesWith(home), { timeout: 20_000 }).toEqual([]);

describe('dev --sample', { timeout: 180_000 }, () => {
  const terminal = new Terminal({ CALLBACKD_PORT: '0' });
  let dev: Job;
  let banner: Awaited<ReturnType<typeof devBanner>>;
  const items = async (path: string) => (await banner.api.get(`/v1/${path}`)).body.items as Record<string, unknown>[];

  beforeAll(async () => {
    // `dev` must ignore the settings for servers in a developer's .env.
    writeFileSync(join(terminal.folder, '.env'), 'CALLBACKD_KAFKA_TLS=true\nCALLBACKD_API_KEY=my-own-key\n');
    dev = terminal.start(`${CALLBACKD} dev --sample`);
    banner = await devBanner(dev);
  }, 180_000);
  afterAll(() => terminal.close());

  it.concurrent('prints a command that works in another terminal with no settings', async () => {
    const output = await terminal.run(banner.tryNext.replace('callbackd', CALLBACKD));
    expect(output).toMatch(/retrying[^]*200, acknowledged[^]*is delivered/);
  });

  it.concurrent("accepts the user's own key too, and does not print it", async () => {
    expect((await banner.api.withKey('my-own-key').get('/v1/policies')).status).toBe(200);
    expect(dev.output).not.toContain('my-own-key');
  });

  it.concurrent.for([
    ['acme-books', { status: 'delivered' }],
    ['blue-lotus-tea', { status: 'delivered' }],
    ['jade-noodles', { status: 'delivered' }],
    ['northwind-outdoor', { lastError: 'bad_status' }],
    ['pixel-arcade', { lastError: 'not_acknowledged' }],
    ['harbor-florist', { lastError: 'connection_reset' }],
    ['sunset-records', { status: 'failed', reason: 'gone' }],
    ['maple-music', { waitingFor: 'resume' }],
    ['acme-books', { status: 'scheduled' }],
    ['acme-books', { status: 'cancelled' }],
  ] as const)('has a callback of %s that is %o', async ([tenant, fields]) => {
    const callbacks = () => items(`callbacks?tenant=${tenant}&limit=200`);
    await until(async () => (await callbacks()).some((each) => expect.objectContaining(fields).asymmetricMatch(each)), {
      everyMs: 1000,
    });
  });

  it.concurrent("prints a link to a sample merchant's portal", async () => {
    const link = new URL(await dev.shows(/Portal +(\S+)/));
    const portal = apiClient(`${link.origin}/portal/v1`, link.hash.replace('#token=', ''));
    expect((await portal.get('/endpoints')).body.items.map(({ id }) => id)).toEqual(['accounting', 'orders']);
    expect((await portal.get('/event-types')).body.items).toHaveLength(4);
  });

  it.concurrent('has every kind of sample mistake rejected', async () => {
    const reasons = async () => [...new Set((await items('rejections')).map(({ reason }) => reason))];
    const expected = ['conflict', 'invalid', 'undecodable', 'unknown_endpoint', 'unknown_policy'];
    await expect.poll(reasons, { timeout: 45_000, interval: 1000 }).toEqual(expect.arrayContaining(expected));
  });

  it.concurrent('keeps a second dev out of its folder', async () => {
    const second = terminal.start(`${CALLBACKD} dev`);
    expect(await second.exitCode()).toBe(5);
    expect(second.output).toMatch(/Another callbackd is using .*--data/);
  });

  it('stops on Ctrl-C with exit code 0, and leaves no process', async () => {
    dev.signal('SIGINT');
    expect(await dev.succeeds()).toMatch(/Stopping…\n$/);
    expect(processesWith(terminal.home)).toEqual([]);
  });

  it('restarts with its data, secrets, key and addresses', async () => {
    const before = banner;
    dev = terminal.start(`${CALLBACKD} dev`);
    banner = await devBanner(dev);

    expect(banner).toMatchObject({ key: before.key, brokers: before.brokers, tryNext: before.tryNext });
    expect(await items('callbacks?reference=order-1001')).toMatchObject([{ tenant: 'pixel-arcade' }]);
    await terminal.run(`${CALLBACKD} send --tenant acme-books --endpoint accounting --body '{}' --wait`);
  });

  it('stops and says so when MongoDB dies', async () => {
    const [mongod] = processesWith(`--dbpath=${terminal.home}`);
    process.kill(mongod.pid, 'SIGKILL');
    expect(await dev.exitCode()).toBe(5);
    expect(dev.output).toContain('MongoDB has stopped');
    await nothingRunsIn(terminal);
  });
});

describe('an aborted start', () => {
  function newTerminal() {
    const terminal = new Terminal();
    onTestFinished(() => terminal.close());
    return terminal;
  }

  it('refuses a port that is taken before it starts anything', async () => {
    const taken = createServer();
    await once(taken.listen(0, '127.0.0.1'), 'listening');
    const terminal = newTerminal();
    const dev = terminal.start(`${CALLBACKD} dev --port ${(taken.address() as AddressInfo).port}`);
    expect(await dev.exitCode().finally(() => taken.close())).toBe(2);
    expect(dev.output).toMatch(/^Port \d+ is taken/);
    expect(readdirSync(terminal.folder)).toEqual([]);
  });

  it('leaves no process when dev is killed', async () => {
    const terminal = newTerminal();
    const dev = terminal.start(`${CALLBACKD} dev --port 0`);
    await until(() => processesWith(`--dbpath=${terminal.home}`).length > 0, { everyMs: 300 });
    dev.signal('SIGKILL');
    await nothingRunsIn(terminal);
  });

  it('leaves no process and no file when the demo gets Ctrl-C', async () => {
    const terminal = newTerminal();
    const demo = terminal.start(`${CALLBACKD} demo`);
    await until(() => processesWith(`--dbpath=${terminal.home}`).length > 0, { everyMs: 300 });
    demo.signal('SIGINT');
    expect(await demo.exitCode()).toBe(130);
    await nothingRunsIn(terminal);
    expect(readdirSync(terminal.temporary)).toEqual([]);
  });
});
