import { afterAll, describe, expect, it } from 'vitest';
import { metric } from '../../../support/metrics.js';
import { startReceiver } from '../../../support/receiver.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';

const receiver = await startReceiver();
afterAll(() => receiver.close());

const times = <T>(count: number, item: (index: number) => T) =>
  Array.from({ length: count }, (_, index) => item(index));

describe.concurrent('after downtime', () => {
  it('commands that were written in time are applied before any attempt, even behind a backlog and on another instance', async ({
    onTestFinished,
  }) => {
    const service = await startService();
    onTestFinished(() => service.close());
    const request = (id: string, fields: object) => ({ id, url: receiver.url(`/${id}`), body: '', ...fields });
    const delay = '8s';
    await service.produce(
      ...times(10, (n) => request(`scheduled-${n}`, { delay })),
      ...times(10, (n) => ({
        ...request(`retrying-${n}`, { ladder: [delay] }),
        url: receiver.url(`/retrying-${n}`, 500, 200),
      })),
      request('control', { delay }),
    );
    await until(
      async () => (await service.db.collection('states').countDocuments({ status: { $ne: 'pending' } })) === 21,
    );
    await service.stop();

    const ids = ['scheduled', 'retrying', 'unread'].flatMap((kind) => times(10, (n) => `${kind}-${n}`));
    await service.produce(...times(10, (n) => request(`unread-${n}`, { delay })));
    await service.produce(...times(3000, (n) => request(`other-${n}`, { delay: '1h' })));
    // The commands have other keys than their requests, so that they are in other partitions too.
    const commands = ids.map((id, n) => (n % 2 ? { action: 'cancel', id } : { action: 'reschedule', id, delay: '1h' }));
    const isUnread = ({ id }) => id.startsWith('unread');
    await service.topics.send(
      'requested',
      commands.map((it) => ({ key: isUnread(it) ? it.id : 'any', value: JSON.stringify(it) })),
    );
    const writtenAt = Date.now();
    const dues = await service.db.collection('states').distinct('dueAt');
    const inTime = Math.min(...dues) - writtenAt >= 2000;
    await until(() => Date.now() > writtenAt + 8000);

    await Promise.all([service.start(), service.another()]);
    await service.outcome('control');
    await until(
      async () =>
        (await service.db.collection('states').countDocuments({ 'state.commands.0': { $exists: true } })) === 30,
    );
    // On an overloaded machine, the commands may have been written too late for the callbacks that were already
    // waiting.
    const judged = ids.filter((id) => inTime || id.startsWith('unread'));
    expect(judged.map((id) => receiver.at(`/${id}`).length)).toEqual(
      judged.map((id) => Number(id.startsWith('retrying'))),
    );
  });

  it('a receiver that was down before and after it is still listed as down, and its callbacks have not failed', async ({
    onTestFinished,
  }) => {
    const service = await startService();
    let status = 503;
    const shop = await startReceiver({ otherwise: () => status });
    onTestFinished(() => service.close());
    onTestFinished(() => shop.close());
    const destination = async () => (await service.api.get('/v1/destinations?state=down')).body.items[0];
    await service.produce(...times(10, (n) => ({ id: `opener-${n}`, url: shop.url(), body: '', ladder: [] })));
    const { failingSince } = await until(destination);
    await service.produce(
      ...times(60, (n) => ({ id: `pay-${n}`, url: shop.url(), body: '', ladder: ['4s', '4s', '4s'] })),
    );
    await until(async () => (await service.db.collection('parked').countDocuments()) >= 50);
    await service.stop();
    const stoppedAt = Date.now();
    await until(() => Date.now() > stoppedAt + 13_000);

    await service.start();
    expect(await destination()).toMatchObject({
      state: 'down',
      breaker: 'open',
      failingSince,
      open: 60,
      lastStatusCode: 503,
    });
    const before = shop.requests.length;
    await shop.received('/', before + 2);
    status = 200;
    await until(() => new Set(service.outcomes.map(({ id }) => id)).size === 70);
    expect(service.outcomes.filter(({ id, status }) => id.startsWith('pay') && status !== 'delivered')).toEqual([]);
    await until(async () => (await service.api.get('/v1/destinations')).body.items[0].state === 'healthy');
  });
});

describe.concurrent('an open transaction', () => {
  it('holds back only the callback whose cancel is behind it, and shows as overdue', async ({ onTestFinished }) => {
    const service = await startService();
    onTestFinished(() => service.close());
    const transaction = await service.topics.transaction();
    const keyed = (value: object) => ({ key: 'one partition', value: JSON.stringify(value) });
    const scheduled = (id: string) => keyed({ id, url: receiver.url(`/${id}`), body: '', delay: '5s' });
    await service.topics.send('requested', [scheduled('paid'), scheduled('unpaid')]);
    await transaction.send({
      topic: `${service.prefix}.requested`,
      messages: [keyed({ action: 'cancel', id: 'aborted' })],
    });
    await service.topics.send('requested', [keyed({ action: 'cancel', id: 'paid' })]);

    await service.outcome({ id: 'unpaid', status: 'delivered' });
    await until(
      async () => (await metric(service, 'callbackd_overdue_seconds', { topic: `${service.prefix}.requested` }))! > 6,
      { everyMs: 500 },
    );
    await transaction.abort();
    expect(await service.outcome('paid')).toMatchObject({ status: 'cancelled', attempts: 0 });
  });
});
