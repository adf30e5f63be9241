import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { afterAll, beforeAll, describe, expect, it } from 'vitest';
import { loadSettings } from '../../../src/config/settings.js';
import { inspectKafka } from '../../../src/kafka/doctor/inspect.js';
import { run } from '../../../src/dev/servers/child-process.js';
import { installKafka } from '../../../src/dev/servers/kafka.js';
import { JAVA, locate } from '../../../src/dev/servers/programs.js';
import { metric } from '../../support/metrics.js';
import { startReceiver } from '../../support/receiver.js';
import { servers, uniqueName } from '../../support/servers.js';
import { type Service, startService } from '../../support/service.js';
import { Topics } from '../../support/topics.js';
import { until } from '../../support/until.js';

const prefix = uniqueName();
const receiver = await startReceiver();
const topics = new Topics(servers.brokers, prefix);
const { admin } = topics;
let service: Service;

const topic = (name: string, numPartitions: number, config = {}) => ({
  topic: `${prefix}.${name}`,
  numPartitions,
  configEntries: Object.entries<string>(config).map(([name, value]) => ({ name, value })),
});
const THEIR_OWN = [
  topic('requested', 3),
  topic('retry.5s', 1),
  topic('retry.2h', 8, { 'retention.ms': '3600000' }),
  topic('rejected', 1, { 'max.message.bytes': '10000' }),
];

async function produceFromJava() {
  const [java, jars] = await Promise.all([locate(JAVA), installKafka()]);
  const source = fileURLToPath(new URL('Produce.java', import.meta.url));
  const args = [servers.brokers.join(), `${prefix}.requested`, receiver.origin];
  await run(java, ['-XX:TieredStopAtLevel=1', '-XX:+UseSerialGC', '-cp', join(jars, '*'), source, ...args]);
}

beforeAll(async () => {
  await admin.createTopics({ topics: THEIR_OWN, waitForLeaders: false, timeout: 30_000 });
  await Promise.all([startService({ prefix }).then((started) => (service = started)), produceFromJava()]);
});
afterAll(async () => {
  await Promise.all([service?.close(), receiver.close(), topics.close({ keep: true })]);
});

describe.concurrent("records from Java's producer", () => {
  it.each(['gzip', 'snappy', 'lz4', 'zstd'])('arrive whole from a batch in %s', async (codec) => {
    const bodies = (await receiver.received(`/${codec}`, 5)).map(({ text }) => text).sort();
    expect(bodies).toEqual([0, 1, 2, 3, 4].map((n) => `支付 ${n}`.repeat(10_000)));
  });

  it('are sent only if their transaction commits, and leave no lag', async () => {
    await Promise.all([service.outcome('committed-1'), service.outcome('committed-2')]);
    const requested = `${prefix}.requested`;
    await until(async () => {
      const ends = await admin.fetchTopicOffsets(requested);
      // Unless it is named, a topic is left out of the reply until the group's first commit.
      const [{ partitions }] = await admin.fetchOffsets({ groupId: requested, topics: [requested] });
      return ends.every(({ partition, high }) => partitions.find((p) => p.partition === partition)?.offset === high);
    });
    expect(receiver.at('/transactions').map(({ text }) => text)).toEqual(['paid', 'paid']);
    await until(async () => (await metric(service, 'callbackd_consumer_lag', { topic: requested })) === 0);
  });

  it('may have a binary key and repeated or null headers, which a rejected copy keeps', async () => {
    expect(await service.outcome('odd')).toMatchObject({ status: 'delivered' });
    const copy = await until(() => service.rejected.find(({ value }) => String(value) === '{broken'));
    expect(copy.key).toBe(Buffer.from([0, 0xff, 0xfe]).toString());
    expect(copy.headers).toMatchObject({ hop: 'a,b', origin: 'null', 'callbackd-reason': 'undecodable' });
  });
});

describe.concurrent('topics that someone else created', () => {
  it('are used as they are', async () => {
    await service.produce({ id: 'flaky', url: receiver.url('/flaky', 500, 200), body: 'paid', ladder: ['100ms'] });
    expect(await service.outcome('flaky')).toMatchObject({ status: 'delivered', attempts: 2 });
    const { topics } = await admin.fetchTopicMetadata({ topics: THEIR_OWN.map(({ topic }) => topic) });
    const counts = Object.fromEntries(topics.map(({ name, partitions }) => [name, partitions.length]));
    expect(counts).toEqual(Object.fromEntries(THEIR_OWN.map(({ topic, numPartitions }) => [topic, numPartitions])));
  });

  it('get a rejected copy that is truncated to fit their size limit', async () => {
    await service.produce('x'.repeat(50_000));
    const copy = await until(() => service.rejected.find(({ value }) => value?.[0] === 'x'.charCodeAt(0)));
    expect(copy.headers['callbackd-truncated']).toBe('the first 6250 of 50000 bytes');
  });

  it('are checked by doctor', async () => {
    const findings = await inspectKafka(loadSettings(service.env));
    expect(findings.filter(({ status }) => status === 'fail')).toMatchObject([
      { check: 'retention', detail: `${prefix}.retry.2h keeps records for 1h, but its tickets wait 2h` },
    ]);
  });
});

describe.concurrent('a tier', () => {
  it('skips what is not a ticket, and goes on', async () => {
    await topics.send('retry.5s', [{ value: 'hello' }, { value: '{"callback":1}' }, { value: null }]);
    await service.produce({ id: 'behind', url: receiver.url('/behind', 500, 200), body: 'paid', ladder: ['100ms'] });
    expect(await service.outcome('behind')).toMatchObject({ status: 'delivered', attempts: 2 });
    await until(() => service.logs.filter(({ msg }) => msg === 'skipped a record that is not a ticket').length === 2);
  });

  it('shows a waiting callback as lag, and not as overdue', async () => {
    await service.produce({ id: 'waits', url: receiver.url('/waits'), body: 'paid', delay: '45m' });
    await until(async () => (await metric(service, 'callbackd_consumer_lag', { topic: `${prefix}.retry.30m` })) === 1);
    expect(await metric(service, 'callbackd_overdue_seconds', { topic: `${prefix}.retry.30m` })).toBe(0);
  });
});
