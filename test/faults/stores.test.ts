import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { startKafka } from '../../src/dev/servers/kafka.js';
import { startMongo } from '../../src/dev/servers/mongodb.js';
import { until } from '../support/until.js';
import {
  expectWaitingFor,
  FULL,
  startOwnServers,
  startFaultRun,
  startFaultRunWithSource,
} from './support/fault-run.js';

const OUTAGE_MS = FULL ? 20_000 : 3000;

describe('a Kafka outage', { concurrent: !FULL }, () => {
  it('loses and repeats nothing, whether it begins while the service runs or before it starts', async (test) => {
    const kafka = await startOwnServers(test, startKafka);
    const run = await startFaultRunWithSource(test, { brokers: kafka.brokers });
    const { service } = run;
    await run.startLoad();
    await run.fault('kafka', async () => {
      await kafka.kill();
      await Promise.all([sleep(OUTAGE_MS), until(async () => (await service.api.get('/readyz')).status === 503)]);
      await kafka.start();
    });
    await run.untilFlowing();

    await run.fault('kafka', async () => {
      expect(await service.stop()).toBe(0);
      await kafka.kill();
      await expectWaitingFor('Kafka', service);
      await kafka.start();
    });
    await run.untilFlowing();
    expect(await run.judge()).toMatchObject({ repeats: 0 });
  });

  it.runIf(FULL)('of each of three brokers, one after another, does not stop delivery', async (test) => {
    const kafka = await startOwnServers(test, (folder) => startKafka(folder, { brokers: 3 }));
    const run = await startFaultRunWithSource(test, { brokers: kafka.brokers });
    const { admin } = run.service.topics;
    const inSync = async () => {
      const { topics } = await admin.fetchTopicMetadata().catch(() => ({ topics: [] }));
      return topics.length > 0 && topics.every(({ partitions }) => partitions.every(({ isr }) => isr.length === 3));
    };
    await run.startLoad();
    for (const broker of kafka.nodes) {
      await until(inSync, { everyMs: 500, timeoutMs: 90_000 });
      // The fault is recorded as over at once, because delivery must resume while the broker is still down.
      await run.fault('kafka', () => broker.kill());
      await run.untilFlowing();
      await run.fault('kafka', () => broker.start());
    }
    await run.untilFlowing();
    expect(await run.judge()).toMatchObject({ repeats: 0 });
  });
});

describe('a MongoDB outage', { concurrent: !FULL }, () => {
  it('loses nothing, whether it begins while the service runs or before it starts', async (test) => {
    const mongo = await startOwnServers(test, startMongo);
    const run = await startFaultRun(test, { mongodbUrl: mongo.url() });
    const { service } = run;
    await run.startLoad();
    const restart = async () => {
      await mongo.start();
      await service.db.command({ ping: 1 });
    };
    await run.fault('mongodb', async () => {
      await mongo.kill();
      await Promise.all([sleep(OUTAGE_MS), until(async () => (await service.api.get('/readyz')).status === 503)]);
      await restart();
    });
    await run.untilFlowing();

    await run.fault('mongodb', async () => {
      expect(await service.stop()).toBe(0);
      await mongo.kill();
      await expectWaitingFor('MongoDB', service);
      await restart();
    });
    await run.untilFlowing();
    await run.judge();
  });

  it.runIf(FULL)('loses nothing when the primary of three members steps down, twice', async (test) => {
    const mongo = await startOwnServers(test, (folder) => startMongo(folder, { members: 3, cacheGb: 0.25 }));
    const run = await startFaultRun(test, { mongodbUrl: mongo.url() });
    const admin = run.service.db.admin();
    const primary = async () => (await admin.command({ hello: 1 })).primary;
    await run.startLoad();
    for (let round = 0; round < 2; round++) {
      const before = await primary();
      await run.fault('mongodb', () => admin.command({ replSetStepDown: 15, secondaryCatchUpPeriodSecs: 10 }));
      await run.untilFlowing();
      expect(await primary()).not.toBe(before);
    }
    await run.judge();
  });
});
