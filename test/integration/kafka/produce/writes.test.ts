import { randomBytes } from 'node:crypto';
import kafkajs from 'kafkajs';
import { afterAll, expect, it } from 'vitest';
import { DAY } from '../../../../src/domain/text/duration.js';
import { loadSettings } from '../../../../src/config/settings.js';
import { inspectKafka } from '../../../../src/kafka/doctor/inspect.js';
import { metric } from '../../../support/metrics.js';
import { startReceiver } from '../../../support/receiver.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';

const [service, receiver] = await Promise.all([startService(), startReceiver()]);
afterAll(() => Promise.all([service.close(), receiver.close()]));
const { admin } = service.topics;
const requested = `${service.prefix}.requested`;

const request = (id: string, more = {}) => ({ id, url: receiver.url(`/${id}`), body: 'paid', ...more });
const readiness = async () => (await service.api.get('/readyz')).body.detail ?? 'ready';

/** Sets a topic's max.message.bytes, and resolves once the broker has applied it. */
async function limit(name: string, bytes: number) {
  const resource = { type: kafkajs.ConfigResourceTypes.TOPIC, name: `${service.prefix}.${name}` };
  const entry = { name: 'max.message.bytes', value: String(bytes) };
  await admin.alterConfigs({ validateOnly: false, resources: [{ ...resource, configEntries: [entry] }] });
  await until(async () => {
    const { resources } = await admin.describeConfigs({
      includeSynonyms: false,
      resources: [{ ...resource, configNames: [entry.name] }],
    });
    return resources[0].configEntries[0].configValue === entry.value;
  });
}

it("stamps a request with the broker's time, so that retention can't delete it for an old timestamp", async () => {
  const sentAt = Date.now();
  await service.topics.send('requested', [
    { value: JSON.stringify(request('old')), timestamp: String(sentAt - 30 * DAY) },
  ]);
  expect(Date.parse((await service.outcome('old')).requestedAt)).toBeGreaterThanOrEqual(sentAt);
  const findings = await inspectKafka(loadSettings(service.env));
  expect(findings.filter(({ status }) => status !== 'ok')).toMatchObject([{ check: 'replication' }]);
});

it('counts the records behind an open transaction as lag', async () => {
  const transaction = await service.topics.transaction();
  const message = (id: string) => ({ key: 'one partition', value: JSON.stringify(request(id)) });
  await transaction.send({ topic: requested, messages: [message('uncommitted')] });
  await service.topics.send('requested', [message('behind-1'), message('behind-2')]);
  await until(async () => (await metric(service, 'callbackd_consumer_lag', { topic: requested })) === 3);

  await transaction.abort();
  await service.outcome('behind-2');
  await until(async () => (await metric(service, 'callbackd_consumer_lag', { topic: requested })) === 0);
});

it("rejects a record that decompresses to more than a broker's largest request, and goes on", async () => {
  const value = JSON.stringify(request('huge', { body: 'a'.repeat(110_000_000) }));
  await service.topics.send('requested', [{ key: 'after', value }], { compression: kafkajs.CompressionTypes.GZIP });
  await service.produce(request('after'));

  expect(await service.outcome('huge')).toMatchObject({ status: 'rejected', reason: 'too_large' });
  expect(await service.outcome('after')).toMatchObject({ status: 'delivered' });
  const { headers } = await until(() => service.rejected.find(({ key }) => key === 'after'));
  expect(headers['callbackd-truncated']).toBe(`the first ${value.length >> 6} of ${value.length} bytes`);
});

it('publishes each outcome once, and whole, to a topic whose size limit fits only a few in a batch', async () => {
  await limit('outcome', 2000);
  const note = (n: number) => 'order '.repeat(n % 4 === 0 ? 1000 : 1);
  const requests = Array.from({ length: 200 }, (_, n) => request(`many-${n}`, { metadata: { note: note(n) } }));
  await service.produce(...requests);

  for (const [n, { id }] of requests.entries()) expect((await service.outcome(id)).metadata).toEqual({ note: note(n) });
  expect(service.outcomes.filter(({ id }) => id?.startsWith('many-'))).toHaveLength(200);
});

it.each([
  ['outcome', 2000, request('bulky', { metadata: { note: randomBytes(6000).toString('base64') } }), 'delivered'],
  ['retry.5s', 100, request('retried', { url: receiver.url('/retried', 500, 200), ladder: ['100ms'] }), 'delivered'],
  ['rejected', 100, request('wrong', { delay: 5000 }), 'rejected'],
])(
  'retries a record that %s refuses as too large, says so in /readyz, and writes it once the limit is raised',
  async (topic, bytes, held, status) => {
    await limit(topic, bytes);
    await service.produce(held);
    const cause = new RegExp(`${service.prefix}.${topic} refuses the record: .*max.message.bytes`);
    await expect.poll(readiness, { timeout: 30_000 }).toMatch(cause);

    await service.produce(request(`beside-${topic}`));
    await service.outcome(`beside-${topic}`);
    expect(await readiness()).toMatch(cause);
    expect(await inspectKafka(loadSettings(service.env))).toContainEqual(
      expect.objectContaining({
        check: 'writes',
        detail: expect.stringContaining(`${topic} takes only ${bytes} bytes`),
      }),
    );

    await limit(topic, 1_000_000);
    expect(await service.outcome(held.id)).toMatchObject({ status });
    await expect.poll(readiness).toBe('ready');
  },
);
