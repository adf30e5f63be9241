import { readFile } from 'node:fs/promises';
import { MongoClient } from 'mongodb';
import { describe, expect, it, onTestFinished } from 'vitest';
import { startFaultRun } from '../faults/support/fault-run.js';
import { commandLine } from '../integration/cli/run.js';
import { startReceiver } from '../support/receiver.js';
import { type Service, startService } from '../support/service.js';
import { until } from '../support/until.js';

const shardingCheck = async (service: Service) =>
  JSON.parse((await commandLine(service)('doctor --json')).stdout).items.find(
    ({ check }) => check === 'MongoDB sharding',
  );

async function startSharded() {
  const service = await startService();
  onTestFinished(() => service.close());
  expect((await commandLine(service)('shard')).code).toBe(0);
  return service;
}

describe('callbackd shard', () => {
  it('shards a database that is in use, which doctor asks for and then confirms', async () => {
    const [service, receiver] = await Promise.all([startService(), startReceiver()]);
    onTestFinished(() => service.close());
    onTestFinished(() => receiver.close());
    const before = { id: 'before', url: receiver.url('/before'), body: '' };
    await service.produce(before);
    await service.outcome('before');
    expect(await shardingCheck(service)).toMatchObject({ status: 'warn', fix: 'run `callbackd shard`' });

    expect((await commandLine(service)('shard')).stdout).toMatch(
      /requests +sharded now\nstates +sharded now\nlanes +sharded now/,
    );
    expect((await commandLine(service)('shard')).stdout).toMatch(/requests +sharded already/);
    expect((await service.api.get('/v1/audit?action=database.shard')).body.items[0]).toMatchObject({ confirmed: true });
    expect(await shardingCheck(service)).toMatchObject({ status: 'ok' });

    await service.produce(before, { id: 'after', url: receiver.url('/after'), body: '' });
    await service.outcome('after');
    expect(receiver.at('/before')).toHaveLength(1);
    expect((await service.api.get('/v1/callbacks')).body.items.map(({ id }) => id)).toEqual(['after', 'before']);
  });
});

describe('on the path of a record', () => {
  it('no call goes to more than one shard', async () => {
    const [service, receiver] = await Promise.all([startSharded(), startReceiver()]);
    onTestFinished(() => receiver.close());
    const request = (id: string, fields = {}, ...answers: number[]) => ({
      id,
      url: receiver.url(`/${id}`, ...answers),
      body: '',
      ...fields,
    });
    const stored = (id: string) => until(() => service.db.collection('states').findOne({ id }, { comment: 'test' }));
    await service.api.put('/v1/tenants/resting', {});
    await service.api.post('/v1/tenants/resting/pause');
    // The router logs every command, with the number of shards that it went to.
    await service.db.admin().command({ profile: 0, slowms: -1 });
    const logStart = (await readFile(process.env.TEST_MONGOS_LOG!, 'utf8')).length;

    // One callback at a time, since a batch of several rightly goes to the shard of each.
    for (const record of [
      request('fresh'),
      request('retried', { ladder: ['1s'] }, 500, 200),
      request('large', { delay: '1s', body: 'x'.repeat(20_000) }),
      request('ordered', { orderingKey: 'empty' }),
    ]) {
      await service.produce(record);
      await service.outcome(record.id);
    }
    await service.produce(request('holder', { orderingKey: 'busy', delay: '1h' }));
    await stored('holder');
    await service.produce(request('queued', { orderingKey: 'busy' }));
    await stored('queued');
    await service.produce({ action: 'cancel', id: 'holder' });
    await service.outcome('queued');
    // A duplicate has no effect to wait for. The command for the same id shows that it was handled.
    await service.produce(request('retried', { ladder: ['1s'] }), { action: 'retry', id: 'retried' });
    await receiver.received('/retried', 3);
    await service.produce(request('paused', { tenant: 'resting' }));
    await stored('paused');
    await service.api.post('/v1/tenants/resting/resume');
    await service.outcome('paused');
    await service.db.admin().command({ profile: 0, slowms: 100 });

    const lines = (await readFile(process.env.TEST_MONGOS_LOG!, 'utf8')).slice(logStart).trim().split('\n');
    const calls = lines
      .map((line) => JSON.parse(line).attr)
      .filter((call) => call?.appName === 'callbackd' && call.nShards);
    const kindOf = ({ command }) => {
      const [name, collection] = Object.entries(command)[0];
      const filter = command.filter ?? command.query ?? command.pipeline?.[0].$match ?? {};
      return [name, collection, ...Object.keys(filter).slice(0, 1)].join(' ');
    };
    expect(calls.filter(({ nShards }) => nShards === 1).map(kindOf)).toEqual(
      expect.arrayContaining(['insert requests', 'find requests _id', 'update states', 'aggregate laneQueues lane']),
    );
    // The background jobs search by time or by tenant, whatever the number of records.
    const background = /^(find|aggregate|count) states (dueAt|retainedFrom|status|state\.destination)$/;
    const scattered = calls.filter(({ nShards }) => nShards > 1).map(kindOf);
    expect([...new Set(scattered)].filter((kind) => !background.test(kind))).toEqual([]);
  });
});

describe('under load', () => {
  it("nothing is lost when chunks move between the shards, and a shard's primary steps down", async (test) => {
    const run = await startFaultRun(test);
    const { service } = run;
    expect((await commandLine(service)('shard')).code).toBe(0);
    const shard = new MongoClient(process.env.TEST_FIRST_SHARD_URL!);
    test.onTestFinished(() => shard.close());
    const primary = async () => (await shard.db().command({ hello: 1 })).primary;
    const config = service.db.client.db('config');

    /** Moves one chunk of each sharded collection to the other shard. */
    async function moveChunks(from: string, to: string) {
      for (const name of ['requests', 'states', 'lanes']) {
        const ns = `${service.db.databaseName}.${name}`;
        const { uuid } = (await config.collection<{ _id: string; uuid: unknown }>('collections').findOne({ _id: ns }))!;
        const { min, max } = (await config.collection('chunks').findOne({ uuid, shard: from }))!;
        await service.db.admin().command({ moveChunk: ns, bounds: [min, max], to, _waitForDelete: true });
        expect(await config.collection('chunks').findOne({ uuid, min })).toMatchObject({ shard: to });
      }
    }

    await run.startLoad();
    await run.fault('mongodb', () => moveChunks('second', 'first'));
    await run.untilFlowing();
    const before = await primary();
    await run.fault('mongodb', () => shard.db().command({ replSetStepDown: 15, secondaryCatchUpPeriodSecs: 10 }));
    await run.untilFlowing();
    expect(await primary()).not.toBe(before);
    await run.fault('mongodb', () => moveChunks('first', 'second'));
    await run.untilFlowing();
    await run.judge();
  });
});
