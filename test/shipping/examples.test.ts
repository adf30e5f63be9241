import { randomBytes } from 'node:crypto';
import { cpSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { afterAll, beforeAll, describe, expect, it, onTestFinished } from 'vitest';
import { freePort } from '../../src/dev/servers/ports.js';
import { locate, MAVEN } from '../../src/dev/servers/programs.js';
import { CALLBACKD, devBanner } from '../support/dev.js';
import { startReceiver } from '../support/receiver.js';
import { type Job, Terminal } from '../support/terminal.js';

const terminal = new Terminal({ WEBHOOK_SECRET: `whsec_${randomBytes(32).toString('base64')}` });
const tsx = (line: string, env = {}) => terminal.start(`npx tsx examples/${line}`, { cwd: resolve('.'), env });
let api: Awaited<ReturnType<typeof devBanner>>['api'];
let receiver: Job;
let url: string;

beforeAll(async () => {
  receiver = tsx('receiver/receiver.ts', { PORT: String(await freePort()) });
  const dev = await devBanner(terminal.start(`${CALLBACKD} dev --port 0`));
  api = dev.api;
  terminal.env.KAFKA_BROKERS = dev.brokers;
  const signing = { scheme: 'standard-webhooks', secrets: [terminal.env.WEBHOOK_SECRET] };
  expect((await api.put('/v1/tenants/shop-42', { signing })).status).toBeLessThan(300);
  url = `${await receiver.shows(/Listening on (\S+)/)}/notify`;
});
afterAll(() => terminal.close());

describe.concurrent('a producer reaches the receiver', () => {
  it('from TypeScript', async () => {
    await tsx(`producer-typescript/produce.ts ${url}`).succeeds();
    await receiver.shows(/Shipping order 2001/);
  });

  it('from Python', async () => {
    const folder = resolve('examples/producer-python');
    await terminal.run(`python3 -m venv .venv && .venv/bin/pip install -r '${folder}/requirements.txt'`);
    await terminal.run(`.venv/bin/python '${folder}/produce.py' ${url}`);
    await receiver.shows(/Shipping order 2002/);
  });

  it('from Java, with the amount as written', async () => {
    cpSync('examples/producer-java', join(terminal.folder, 'java'), { recursive: true });
    await terminal.run(`'${await locate(MAVEN)}' -q -f java compile exec:java -Dexec.args=${url}`);
    await receiver.shows(/Shipping order 2003/);
    expect((await api.get('/v1/callbacks/pay-2003?tenant=shop-42')).body.body).toBe('{"order":2003,"amount":10.10}');
  });
});

it('the receiver ships a repeat once, and refuses what is not signed', async () => {
  await terminal.run(`${CALLBACKD} retry pay-2001 --tenant shop-42 --wait`);
  await receiver.shows(/Already shipped order 2001/);
  expect(receiver.output.match(/Shipping order 2001/g)).toHaveLength(1);
  expect((await fetch(url, { method: 'POST', body: '{"order":1}' })).status).toBe(401);
});

it('the success rate counts each callback once, by its last round', async () => {
  await api.post('/v1/callbacks', { tenant: 'shop-42', url, body: 'not JSON', maxAttempts: 1 });
  await tsx('success-rate/success-rate.ts').shows(/shop-42: 75\.0% \(3 of 4\)/);
});

it('the unpaid order closes, and the paid one is cancelled', async () => {
  const orders = tsx('unpaid-order/orders.ts', { PAY_WITHIN: '10s' });
  const paid = await orders.shows(/(\S+) is paid/);
  expect(await orders.shows(/(\S+) is closed/)).not.toBe(paid);
  const { body } = await api.get(`/v1/callbacks/close-${paid}?tenant=orders`);
  expect(body).toMatchObject({ status: 'cancelled', totalAttempts: 0 });
});

it('the merchant is told that its endpoint has been disabled', async () => {
  const gone = await startReceiver({ otherwise: 410 });
  onTestFinished(() => gone.close());
  await api.put('/v1/tenants/closed-shop/endpoints/orders', { url: gone.url('/orders') });
  for (let count = 0; count < 10; count++)
    await api.post('/v1/callbacks', { tenant: 'closed-shop', endpoint: 'orders' });
  await tsx('merchant-notices/notices.ts').shows(/To closed-shop: .*\(HTTP 410\)\. We have stopped trying/);
});
