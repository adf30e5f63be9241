import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, it } from 'vitest';
import { startKafka } from '../../src/dev/servers/kafka.js';
import { startMongo } from '../../src/dev/servers/mongodb.js';
import { until } from '../support/until.js';
import { expectWaitingFor, FULL, own, startTrial } from './support/trial.js';

const AWAY_MS = FULL ? 20_000 : 3000;

describe('Kafka', { concurrent: !FULL }, () => {
  it('is killed and restarted, and is then absent when the service starts', async (test) => {
    const kafka = await own(test, startKafka);
    const trial = await startTrial(test, { brokers: kafka.brokers });
    const { service } = trial;
    await trial.underLoad();
    await trial.fault('kafka', async () => {
      await kafka.kill();
      await Promise.all([sleep(AWAY_MS), until(async () => (await service.api.get('/readyz')).status === 503)]);
      await kafka.start();
    });
    await trial.flowing();

    await trial.fault('kafka', async () => {
      expect(await service.stop()).toBe(0);
      await kafka.kill();
      await expectWaitingFor('Kafka', service);
      await kafka.start();
    });
    await trial.flowing();
    expect(await trial.judge()).toMatchObject({ repeats: 0 });
  });

  it.runIf(FULL)('loses each of three brokers in turn', async (test) => {
    const kafka = await own(test, (folder) => startKafka(folder, { brokers: 3 }));
    const trial = await startTrial(test, { brokers: kafka.brokers });
    const { admin } = trial.service.topics;
    const inSync = async () => {
      const { topics } = await admin.fetchTopicMetadata().catch(() => ({ topics: [] }));
      return topics.length > 0 && topics.every(({ partitions }) => partitions.every(({ isr }) => isr.length === 3));
    };
    await trial.underLoad();
    for (const broker of kafka.nodes) {
      await until(inSync, { everyMs: 500, timeoutMs: 90_000 });
      // The fault is over at once: delivery must come back while the broker is still down.
      await trial.fault('kafka', () => broker.kill());
      await trial.flowing();
      await trial.fault('kafka', () => broker.start());
    }
    await trial.flowing();
    expect(await trial.judge()).toMatchObject({ repeats: 0 });
  });
});

describe('MongoDB', { concurrent: !FULL }, () => {
  it('is killed and restarted, and is then absent when the service starts', async (test) => {
    const mongo = await own(test, startMongo);
    const trial = await startTrial(test, { mongodbUrl: mongo.url() });
    const { service } = trial;
    await trial.underLoad();
    const restart = async () => {
      await mongo.start();
      await service.db.command({ ping: 1 });
    };
    await trial.fault('mongodb', async () => {
      await mongo.kill();
      await Promise.all([sleep(AWAY_MS), until(async () => (await service.api.get('/readyz')).status === 503)]);
      await restart();
    });
    await trial.flowing();

    await trial.fault('mongodb', async () => {
      expect(await service.stop()).toBe(0);
      await mongo.kill();
      await expectWaitingFor('MongoDB', service);
      await restart();
    });
    await trial.flowing();
    await trial.judge();
  });

  it.runIf(FULL)('has its primary of three step down, twice', async (test) => {
    const mongo = await own(test, (folder) => startMongo(folder, { members: 3, cacheGb: 0.25 }));
    const trial = await startTrial(test, { mongodbUrl: mongo.url() });
    const admin = trial.service.db.admin();
    const primary = async () => (await admin.command({ hello: 1 })).primary;
    await trial.underLoad();
    for (let round = 0; round < 2; round++) {
      const before = await primary();
      await trial.fault('mongodb', () => admin.command({ replSetStepDown: 15, secondaryCatchUpPeriodSecs: 10 }));
      await trial.flowing();
      expect(await primary()).not.toBe(before);
    }
    await trial.judge();
  });
});
