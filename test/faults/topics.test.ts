import { describe, expect, it } from 'vitest';
import { loadSettings } from '../../src/config/settings.js';
import { createClient } from '../../src/kafka/client/create-client.js';
import { startMongo } from '../../src/dev/servers/mongodb.js';
import { metric, scrape } from '../support/metrics.js';
import { expectGuarantees } from '../support/guarantees/judge.js';
import type { Service } from '../support/service.js';
import { until } from '../support/until.js';
import { FULL, startOwnServers, startFaultRun } from './support/fault-run.js';

const EXCEEDED_TIME_LIMIT = 262;
const READ = ['requested', 'retry.5s', 'retry.10s'];

/** Moves the groups' offsets as `kafka-consumer-groups --reset-offsets` does. The service must be stopped. */
async function moveOffsets({ prefix, env }: Service, offset: number) {
  const client = createClient(loadSettings(env));
  await client.connect();
  await client.metadata([`${prefix}.requested`]);
  for (const name of READ) {
    const groupId = `${prefix}.${name.split('.')[0]}`;
    const offsets = Array.from({ length: 6 }, (_, partition) => ({ topic: `${prefix}.${name}`, partition, offset }));
    const coordinator = await client.findCoordinator(groupId);
    const nonMember = { groupId, generationId: -1, memberId: '' };
    const commit = () => client.commitOffsets(coordinator, nonMember, offsets).then(() => true);
    // Kafka refuses the commit until the group is empty.
    await until(() => commit().catch(() => false), { everyMs: 250, what: `the offsets of ${groupId} to move` });
  }
  client.close();
}

describe('damage to the topics', { concurrent: !FULL }, () => {
  it.runIf(FULL)('is repaired by the reconciler when two tiers are deleted', async (test) => {
    const run = await startFaultRun(test);
    const { service, load, receiver } = run;
    await run.startLoad({ lanes: false });
    // These tickets are in a paused partition, so no copy of them is in memory.
    const deliverAt = new Date(Date.now() + 38_000).toISOString();
    const url = receiver.url('/scheduled');
    await load.send(Array.from({ length: 30 }, (_, n) => ({ id: `later-${n}`, url, body: { order: -1 }, deliverAt })));
    const tiers = ['retry.5s', 'retry.30s'].map((name) => `${service.prefix}.${name}`);
    await until(async () => (await metric(service, 'callbackd_consumer_lag', { topic: tiers[1] })) === 30);

    await run.fault('lost-tickets', async () => {
      await service.topics.admin.deleteTopics({ topics: tiers, timeout: 30_000 });
      await until(() => service.logs.filter(({ msg }) => msg === 'created topics').length > 1);
    });
    await run.untilFlowing();
    const since = load.produced.length;
    await run.untilFlowing();
    expect((await run.judge()).reconciled).toBeGreaterThan(0);

    const late = Math.max(...receiver.at('/scheduled').map(({ at }) => at - Date.parse(deliverAt)));
    if (FULL) console.log(`the latest of the lost went out ${late} ms after it was due`);
    expect(late).toBeLessThan(100_000);
    // The new topics work without the reconciler: what was produced after the fault is on time, with no fault to excuse
    // it.
    const produced = load.produced.slice(since);
    const orders = new Set(produced.map(({ record }) => JSON.stringify(record.body)));
    const received = receiver.requests.filter(({ text }) => orders.has(text));
    expectGuarantees({ produced, received, outcomes: service.outcomes, slackMs: 30_000 });
  });

  it.runIf(FULL)('is not assumed for a mere backlog, for which the reconciler issues no ticket', async (test) => {
    const mongo = await startOwnServers(test, (folder) =>
      startMongo(folder, { args: ['--setParameter=enableTestCommands=1'] }),
    );
    const run = await startFaultRun(test, { mongodbUrl: mongo.url() });
    const { service, load, receiver } = run;
    const dueAt = Date.now() + 20_000;
    const request = { url: receiver.url('/'), body: { order: -1 }, deliverAt: new Date(dueAt).toISOString() };
    for (let part = 0; part < 6; part++) {
      await load.send(Array.from({ length: 500 }, (_, n) => ({ id: `due-${part}-${n}`, ...request })));
    }
    await until(async () => (await service.db.collection('states').countDocuments()) === 3000, { everyMs: 250 });

    const failPoint = (mode: string, data = {}) =>
      service.db.admin().command({ configureFailPoint: 'failCommand', mode, data });
    await run.fault('mongodb', async () => {
      // Saves fail while reads work, so the reconciler would find all the callbacks overdue if it looked.
      const namespace = `${service.prefix}.states`;
      await failPoint('alwaysOn', { failCommands: ['update'], namespace, errorCode: EXCEEDED_TIME_LIMIT });
      const worst = async () => {
        const series = (await scrape(service)).filter(({ name }) => name === 'callbackd_overdue_seconds');
        return Math.max(...series.map(({ value }) => value));
      };
      // The reconciler takes a ticket for lost after 60 s, and looks every 20 s.
      await until(async () => (await worst()) > 85, { everyMs: 1000, timeoutMs: 150_000 });
      // A failing consumer would keep the reconciler quiet too, so this rules that out.
      const { text } = await service.api.get('/readyz');
      expect(text).toContain('MongoDB: ');
      expect(text).not.toContain('consumers: ');
      const waiting = { dueAt: { $lt: Date.now() - 60_000 } };
      expect(await service.db.collection('states').countDocuments(waiting)).toBeGreaterThan(0);
      expect(await metric(service, 'callbackd_reconciled_total')).toBe(0);
      await failPoint('off');
    });
    expect(await run.judge()).toMatchObject({ reconciled: 0 });
  });

  it('causes no repeat when offsets are rewound, and then moved out of range', async (test) => {
    const run = await startFaultRun(test);
    const { service } = run;
    await run.startLoad();
    for (const offset of [0, 1_000_000]) {
      await run.fault('restart', async () => {
        expect(await service.stop()).toBe(0);
        await moveOffsets(service, offset);
        await service.start();
      });
      await run.untilFlowing();
    }
    expect(await run.judge()).toMatchObject({ repeats: 0 });
    const rewinds = service.logs.filter(({ msg }) => msg.includes('reading from the earliest'));
    expect(rewinds).toHaveLength(6 * READ.length);
  });

  it.runIf(FULL)('does not come from adding partitions', async (test) => {
    const run = await startFaultRun(test);
    const { service } = run;
    const { admin } = service.topics;
    // There are no lanes, because keys move when partitions are added, which breaks Kafka's order.
    await run.startLoad({ lanes: false });
    const topics = READ.map((name) => `${service.prefix}.${name}`);
    await run.fault('restart', () =>
      admin.createPartitions({ topicPartitions: topics.map((topic) => ({ topic, count: 9 })) }),
    );
    const isUsed = async (topic: string) =>
      (await admin.fetchTopicOffsets(topic).catch(() => [])).filter(({ high }) => high !== '0').length === 9;
    await until(async () => (await Promise.all(topics.map(isUsed))).every(Boolean), {
      everyMs: 1000,
      timeoutMs: 120_000,
    });
    await run.untilFlowing();
    expect(await run.judge()).toMatchObject({ repeats: 0 });
  });
});
