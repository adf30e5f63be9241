import { setImmediate } from 'node:timers/promises';
import { FastifyAdapter } from '@nestjs/platform-fastify';
import { afterEach, beforeEach, expect, it, vi } from 'vitest';
import { serve } from '../../../src/app/serve.js';
import { loadSettings } from '../../../src/config/settings.js';
import { Destinations } from '../../../src/delivery/destinations/destinations.js';
import { Engine } from '../../../src/delivery/engine.js';
import { HttpSender } from '../../../src/http/http-sender.js';
import { Cluster } from '../../../src/kafka/cluster.js';
import { Consumers } from '../../../src/kafka/consumers.js';
import { Mongo } from '../../../src/mongo/mongo.js';
import { Telemetry } from '../../../src/telemetry/telemetry.js';
import { TenantDirectory } from '../../../src/tenants/directory.js';
import { until } from '../../support/until.js';

// The real modules are wired together here, but every call that would reach Kafka or MongoDB only records that it was made.
const steps = vi.hoisted((): string[] => []);
vi.mock('../../../src/runtime/tune-memory.js');
vi.mock('../../../src/runtime/repeat.js', () => ({
  repeat: () => {
    record('start jobs');
    return () => record('stop jobs');
  },
}));

function record(step: string) {
  if (steps.at(-1) !== step) steps.push(step);
}

/** The step is recorded as it ends, so a later step that does not wait for it is recorded too early. */
function stub(type, method: string, step: string) {
  return vi.spyOn(type.prototype, method).mockImplementation(async () => {
    await setImmediate();
    record(step);
  });
}

beforeEach(() => {
  steps.length = 0;
  stub(Cluster, 'start', 'connect to Kafka');
  // The first call creates the indexes. The next looks for workers of an older release.
  vi.spyOn(Mongo.prototype, 'retrying')
    .mockResolvedValue([])
    .mockImplementationOnce(async () => record('create indexes'));
  vi.spyOn(Mongo.prototype, 'ping').mockResolvedValue();
  stub(TenantDirectory, 'start', 'load tenants');
  vi.spyOn(Consumers.prototype, 'start').mockImplementation(() => record('start consumers'));
  stub(Consumers, 'stop', 'stop consumers');
  stub(Engine, 'idle', 'finish attempts');
  stub(Destinations, 'sync', 'save health');
  vi.spyOn(HttpSender.prototype, 'close').mockImplementation(() => record('close sender'));
  stub(Telemetry, 'saveActivity', 'save activity');
  vi.spyOn(TenantDirectory.prototype, 'close').mockImplementation(() => record('stop directory'));
  stub(Cluster, 'close', 'disconnect');
  stub(Mongo, 'close', 'disconnect');
});
afterEach(() => vi.restoreAllMocks());

function start(role = 'worker') {
  const settings = loadSettings({ CALLBACKD_ENCRYPTION_KEY: Buffer.alloc(32, 1).toString('base64') });
  return serve({ ...settings, host: '127.0.0.1', port: 0, logLevel: 'error' }, role);
}

async function probe(url: string) {
  const response = await fetch(url);
  return { ...(await response.json()), status: response.status };
}

it('starts the consumers and the jobs once both stores are prepared, and stops in the opposite order', async () => {
  const listen = vi.spyOn(FastifyAdapter.prototype, 'listen');
  const service = await start();
  await until(() => steps.includes('start jobs'));
  expect(steps.splice(0)).toEqual([
    'create indexes',
    'connect to Kafka',
    'load tenants',
    'start consumers',
    'start jobs',
  ]);

  listen.mock.contexts[0].getHttpServer().on('close', () => record('close HTTP'));
  await service.close();
  expect(steps).toEqual([
    'stop jobs',
    'stop consumers',
    'finish attempts',
    'save health',
    'close sender',
    'save activity',
    'close HTTP',
    'stop directory',
    'disconnect',
  ]);
  expect([Cluster, Mongo].map(({ prototype }) => prototype.close.mock.calls.length)).toEqual([1, 1]);
});

it('answers probes and loads tenants while it waits for Kafka, and starts no consumer after a stop', async () => {
  let connect;
  vi.spyOn(Cluster.prototype, 'start').mockReturnValue(new Promise((resolve) => (connect = resolve)));
  const service = await start();
  await until(() => steps.includes('load tenants'));
  expect(await probe(`${service.url}/readyz`)).toMatchObject({
    status: 503,
    detail: expect.stringMatching(/^Kafka: /),
  });

  await service.close();
  connect();
  await setImmediate();
  expect(steps.filter((step) => step.startsWith('start'))).toEqual([]);
});

it('fails /readyz, and passes /healthz, while it finishes the attempts in flight', async () => {
  let finish;
  vi.spyOn(Engine.prototype, 'idle').mockReturnValue(new Promise((resolve) => (finish = resolve)));
  const service = await start();
  const closed = service.close();
  expect((await probe(`${service.url}/readyz`)).detail).toContain('service: stopping');
  expect((await probe(`${service.url}/healthz`)).status).toBe(200);
  finish();
  await closed;
});

it('fails /healthz with the reason if a step of the start fails', async () => {
  vi.spyOn(TenantDirectory.prototype, 'start').mockRejectedValue(new Error('no tenants'));
  const service = await start('api');
  expect(await probe(`${service.url}/healthz`)).toMatchObject({ status: 503, detail: 'start: Error: no tenants' });
  await service.close();
});
