import { describe, expect, it } from 'vitest';
import { loadSettings } from '../../src/config/settings.js';
import { Client } from '../../src/kafka/client/client.js';
import { coordinatorOf } from '../../src/kafka/client/coordinator.js';
import { startMongo } from '../../src/dev/servers/mongodb.js';
import { metric, scrape } from '../support/metrics.js';
import { expectPromises } from '../support/promises.js';
import type { Service } from '../support/service.js';
import { until } from '../support/until.js';
import { FULL, own, startTrial } from './support/trial.js';

const EXCEEDED_TIME_LIMIT = 262;
const READ = ['requested', 'retry.5s', 'retry.10s'];

/** As `kafka-consumer-groups --reset-offsets` does, which needs the service stopped. */
async function moveOffsets({ prefix, env }: Service, offset: string) {
  const client = new Client(loadSettings(env));
  const brokers = client.brokers();
  await brokers.addTargetTopic(`${prefix}.requested`);
  for (const name of READ) {
    const groupId = `${prefix}.${name.split('.')[0]}`;
    const partitions = Array.from({ length: 6 }, (_, partition) => ({ partition, offset }));
    const topics = [{ topic: `${prefix}.${name}`, partitions }];
    const coordinator = await coordinatorOf(brokers, groupId);
    const commit = () => coordinator.offsetCommit({ groupId, groupGenerationId: -1, memberId: '', topics });
    // It is refused until the group is empty.
    await until(() => commit().catch(() => false), { everyMs: 250, what: `the offsets of ${groupId} to move` });
  }
  client.destroy();
}

describe('the topics', { concurrent: !FULL }, () => {
  it.runIf(FULL)('lose two tiers, which the reconciler makes up for', async (test) => {
    const trial = await startTrial(test);
    const { service, load, receiver } = trial;
    await trial.underLoad({ lanes: false });
    // These lie in a paused partition, so no copy of their tickets is in memory.
    const deliverAt = new Date(Date.now() + 38_000).toISOString();
    const url = receiver.url('/scheduled');
    await load.send(Array.from({ length: 30 }, (_, n) => ({ id: `later-${n}`, url, body: { order: -1 }, deliverAt })));
    const tiers = ['retry.5s', 'retry.30s'].map((name) => `${service.prefix}.${name}`);
    await until(async () => (await metric(service, 'callbackd_consumer_lag', { topic: tiers[1] })) === 30);

    await trial.fault('lost-tickets', async () => {
      await service.topics.admin.deleteTopics({ topics: tiers, timeout: 30_000 });
      await until(() => service.logs.filter(({ msg }) => msg === 'created topics').length > 1);
    });
    await trial.flowing();
    const since = load.produced.length;
    await trial.flowing();
    expect((await trial.judge()).reconciled).toBeGreaterThan(0);

    const late = Math.max(...receiver.at('/scheduled').map(({ at }) => at - Date.parse(deliverAt)));
    if (FULL) console.log(`the latest of the lost went out ${late} ms after it was due`);
    expect(late).toBeLessThan(100_000);
    // The new topics work by themselves: what came after is on time, with no fault to excuse it.
    const produced = load.produced.slice(since);
    const orders = new Set(produced.map(({ record }) => JSON.stringify(record.body)));
    const received = receiver.requests.filter(({ text }) => orders.has(text));
    expectPromises({ produced, received, outcomes: service.outcomes, slackMs: 30_000 });
  });

  it.runIf(FULL)('hold a mere backlog, for which the reconciler issues nothing', async (test) => {
    const mongo = await own(test, (folder) => startMongo(folder, { args: ['--setParameter=enableTestCommands=1'] }));
    const trial = await startTrial(test, { mongodbUrl: mongo.url() });
    const { service, load, receiver } = trial;
    const dueAt = Date.now() + 20_000;
    const request = { url: receiver.url('/'), body: { order: -1 }, deliverAt: new Date(dueAt).toISOString() };
    for (let part = 0; part < 6; part++) {
      await load.send(Array.from({ length: 500 }, (_, n) => ({ id: `due-${part}-${n}`, ...request })));
    }
    await until(async () => (await service.db.collection('states').countDocuments()) === 3000, { everyMs: 250 });

    const failPoint = (mode: string, data = {}) =>
      service.db.admin().command({ configureFailPoint: 'failCommand', mode, data });
    await trial.fault('mongodb', async () => {
      // Saves get nowhere while reads are quick, so the reconciler could find them all, and would if it looked.
      const namespace = `${service.prefix}.states`;
      await failPoint('alwaysOn', { failCommands: ['update'], namespace, errorCode: EXCEEDED_TIME_LIMIT });
      const worst = async () => {
        const series = (await scrape(service)).filter(({ name }) => name === 'callbackd_overdue_seconds');
        return Math.max(...series.map(({ value }) => value));
      };
      // It takes a callback for lost after 60 s, and looks every 20 s.
      await until(async () => (await worst()) > 85, { everyMs: 1000, timeoutMs: 150_000 });
      // A consumer in trouble would keep the reconciler quiet too.
      const { text } = await service.api.get('/readyz');
      expect(text).toContain('MongoDB: ');
      expect(text).not.toContain('consumers: ');
      const waiting = { dueAt: { $lt: Date.now() - 60_000 } };
      expect(await service.db.collection('states').countDocuments(waiting)).toBeGreaterThan(0);
      expect(await metric(service, 'callbackd_reconciled_total')).toBe(0);
      await failPoint('off');
    });
    expect(await trial.judge()).toMatchObject({ reconciled: 0 });
  });

  it('have their offsets rewound, and then moved out of range', async (test) => {
    const trial = await startTrial(test);
    const { service } = trial;
    await trial.underLoad();
    for (const offset of ['0', '1000000']) {
      await trial.fault('restart', async () => {
        expect(await service.stop()).toBe(0);
        await moveOffsets(service, offset);
        await service.start();
      });
      await trial.flowing();
    }
    expect(await trial.judge()).toMatchObject({ repeats: 0 });
    const rewinds = service.logs.filter(({ msg }) => msg.includes('reading from the earliest'));
    expect(rewinds).toHaveLength(6 * READ.length);
  });

  it.runIf(FULL)('get more partitions', async (test) => {
    const trial = await startTrial(test);
    const { service } = trial;
    const { admin } = service.topics;
    // Keys move when partitions are added, and Kafka's order with them.
    await trial.underLoad({ lanes: false });
    const topics = READ.map((name) => `${service.prefix}.${name}`);
    await trial.fault('restart', () =>
      admin.createPartitions({ topicPartitions: topics.map((topic) => ({ topic, count: 9 })) }),
    );
    const isUsed = async (topic: string) =>
      (await admin.fetchTopicOffsets(topic).catch(() => [])).filter(({ high }) => high !== '0').length === 9;
    await until(async () => (await Promise.all(topics.map(isUsed))).every(Boolean), {
      everyMs: 1000,
      timeoutMs: 120_000,
    });
    await trial.flowing();
    expect(await trial.judge()).toMatchObject({ repeats: 0 });
  });
});
