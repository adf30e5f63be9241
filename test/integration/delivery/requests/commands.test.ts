import { afterAll, describe, expect, it } from 'vitest';
import { commandRecord, requestRecord } from '../../../../src/index.js';
import { startReceiver } from '../../../support/receiver.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';

const receiver = await startReceiver();
const service = await startService();
afterAll(() => Promise.all([service.close(), receiver.close()]));

const request = (id, fields = {}, ...replies) => ({ id, url: receiver.url(`/${id}`, ...replies), body: {}, ...fields });
const getCallback = async (id) => (await service.api.get(`/v1/callbacks/${id}`)).body;
const outcomesOf = (id) => service.outcomes.filter((outcome) => outcome.id === id);

/**
 * Waits until all of a callback's records so far are applied. They are handled in order, so it sends one more and waits
 * for its rejection.
 */
async function untilApplied(id) {
  const reference = crypto.randomUUID();
  await service.produce({ id, reference, url: receiver.url('/never') });
  await service.outcome({ id, reference, reason: 'conflict' });
  return getCallback(id);
}

describe.concurrent('cancel', () => {
  it('ends a callback between two attempts', async () => {
    await service.topics.send('requested', [requestRecord(request('between', { ladder: ['1h'] }, 500))]);
    await receiver.received('/between');
    await service.topics.send('requested', [commandRecord({ action: 'cancel', id: 'between' })]);

    expect(await service.outcome('between')).toMatchObject({ status: 'cancelled', attempts: 1, lastStatusCode: 500 });
  });

  it('stops a request that arrives after it', async () => {
    await service.produce({ action: 'cancel', id: 'early' }, request('early', { reference: 'order-1' }));

    expect(await service.outcome('early')).toMatchObject({ status: 'cancelled', attempts: 0, reference: 'order-1' });
    expect(receiver.at('/early')).toEqual([]);
  });

  it("leaves another tenant's callback of the same id alone", async () => {
    await service.produce({ action: 'cancel', id: 'twin', tenant: 'a' }, request('twin', { tenant: 'b' }));
    expect(await service.outcome('twin')).toMatchObject({ tenant: 'b', status: 'delivered' });
  });

  it('changes nothing once the callback has ended', async () => {
    await service.produce(request('late'));
    await service.outcome('late');
    await service.produce({ action: 'cancel', id: 'late', by: { kind: 'user', name: 'ann' } });

    const commands = [{ action: 'cancel', by: 'producer', byKind: 'producer', result: 'too_late' }];
    expect(await untilApplied('late')).toMatchObject({ status: 'delivered', commands });
    expect(outcomesOf('late').map(({ status }) => status)).not.toContain('cancelled');
  });

  it.each([
    [200, 'delivered'],
    [500, 'cancelled'],
  ])('waits for the attempt in flight, so a %i ends as %s', async (reply, status) => {
    const id = `flight-${reply}`;
    const answer = async () => {
      await service.produce({ action: 'cancel', id });
      return { status: reply, delayMs: 2500 };
    };
    await service.produce(request(id, { ladder: ['1h'] }, answer));

    expect(await service.outcome(id)).toMatchObject({ status, attempts: 1, lastStatusCode: reply });
    expect(await untilApplied(id)).toMatchObject({ status });
  });
});

describe.concurrent('reschedule', () => {
  it('brings an attempt forward', async () => {
    const deliverAt = Date.now() + 3000;
    await service.produce(request('sooner', { delay: '30d' }), { action: 'reschedule', id: 'sooner', deliverAt });

    expect(await service.outcome('sooner')).toMatchObject({ status: 'delivered', attempts: 1 });
    expect(receiver.at('/sooner')[0].at).toBeGreaterThanOrEqual(deliverAt);
  });

  it('postpones an attempt, and nothing is sent at its old time', async () => {
    const old = Date.now() + 6000;
    await service.produce(
      request('later', { deliverAt: old }),
      { action: 'reschedule', id: 'later', deliverAt: old, delay: '1d' },
      request('witness', { deliverAt: old + 1000 }),
    );
    await service.outcome('witness');

    const nextAttemptAt = new Date(old + 86_400_000).toISOString();
    expect(await getCallback('later')).toMatchObject({ status: 'scheduled', nextAttemptAt });
    expect(receiver.at('/later')).toEqual([]);
  });
});

describe.concurrent('retry', () => {
  it('makes the next attempt of an open callback now', async () => {
    await service.produce(request('nudged', { ladder: ['1h'] }, 500, 200));
    await receiver.received('/nudged');
    await service.produce({ action: 'retry', id: 'nudged' });
    expect(await service.outcome('nudged')).toMatchObject({ status: 'delivered', round: 1, attempts: 2 });
  });

  it('sends no second copy if it finds an attempt in flight that is then acknowledged', async () => {
    const answer = async () => {
      await service.produce({ action: 'retry', id: 'overtaken' });
      return { status: 200, delayMs: 2500 };
    };
    await service.produce(request('overtaken', {}, answer, 200));
    await service.outcome('overtaken');
    expect(await untilApplied('overtaken')).toMatchObject({ round: 1, commands: [{ result: 'too_late' }] });
  });

  it('starts an ended callback again from the first step of its ladder, under the same webhook-id', async () => {
    await service.produce(request('again', { ladder: ['100ms'] }, 500, 500, 500, 200));
    const first = await service.outcome('again');
    await service.produce({ action: 'retry', id: 'again' });
    const second = await service.outcome({ id: 'again', round: 2 });

    expect([first, second]).toMatchObject([
      { status: 'failed', round: 1, attempts: 2 },
      { status: 'delivered', reason: null, attempts: 2, totalAttempts: 4 },
    ]);
    expect(second.eventId).not.toBe(first.eventId);
    expect(receiver.at('/again').map(({ headers }) => [headers['callbackd-attempt'], headers['webhook-id']])).toEqual(
      ['1', '2', '1', '2'].map((number) => [number, first.webhookId]),
    );
  });

  it.each([
    ['same', ['a', 'a'], 2],
    ['different', ['a', 'b'], 3],
    ['no', [undefined, undefined], 3],
  ])(
    'that is produced twice with %s commandIds makes the expected number of rounds',
    async (id, commandIds, rounds) => {
      await service.produce(request(id));
      for (const [index, commandId] of commandIds.entries()) {
        await service.outcome({ id, round: index + 1 });
        await service.produce({ action: 'retry', id, commandId });
      }

      await service.outcome({ id, round: rounds });
      expect(await untilApplied(id)).toMatchObject({ status: 'delivered', round: rounds });
      expect(receiver.at(`/${id}`)).toHaveLength(rounds);
    },
  );
});

describe.concurrent('a rejection', () => {
  it.each([
    ['conflict', [request('taken', { delay: '1d' }), request('taken', { body: { other: 1 } })], 'other content'],
    ['unknown_callback', [{ action: 'retry', id: 'nobody' }], '"nobody"'],
    ['unknown_callback', [{ action: 'reschedule', id: 'no-one', delay: '1m' }], '"no-one"'],
    ['unknown_policy', [request('typo', { policy: 'alipai' })], 'write alipay'],
    ['unknown_endpoint', [{ id: 'nowhere', endpoint: 'main', body: {} }], '"main"'],
    ['too_large', [request('wordy', { metadata: { note: 'x'.repeat(20_000) } })], '16 KiB'],
    ['invalid', [request('misnamed', { body: undefined, payload: {} })], '"payload"'],
    ['invalid', [request('distant', { deliverAt: '2999-01-01T00:00:00Z' })], '366 days'],
    ['invalid', [{ action: 'retry', id: 'moved', url: receiver.url('/moved') }], 'url is not for a command'],
  ])('as %s has an outcome, and a copy of the record that says why (%#)', async (reason, records, error) => {
    const { id } = records[0];
    await service.produce(...records);

    expect(await service.outcome(id)).toMatchObject({ status: 'rejected', reason, round: 0, tenant: 'default' });
    const { value, headers } = await until(() => service.rejected.find(({ key }) => key === id));
    expect(String(value)).toBe(JSON.stringify(records.at(-1)));
    expect(headers).toEqual({ 'callbackd-reason': reason, 'callbackd-error': expect.stringContaining(error) });
    expect(receiver.at(`/${id}`)).toEqual([]);
  });

  it('does not use up its id', async () => {
    await service.produce(request('corrected', { delay: 1 }), request('corrected'));
    await service.outcome({ id: 'corrected', status: 'rejected' });
    expect(await service.outcome({ id: 'corrected', round: 1 })).toMatchObject({ status: 'delivered' });
  });
});

it('a callback stores metadata names that MongoDB would not take as fields, and warns of an unknown field', async () => {
  const metadata = { $set: '1', 'a.b': '2', '': '3', 'nul\0': '4' };
  await service.produce(request('odd', { metadata, urgent: true }));

  expect((await service.outcome('odd')).metadata).toEqual(metadata);
  expect((await getCallback('odd')).warnings).toEqual([expect.stringContaining('urgent')]);
});

it('nothing changes when the whole topic is read a second time', async () => {
  const ids = ['between', 'early', 'later', 'nudged', 'again', 'same', 'no'];
  const before = await Promise.all(ids.map(getCallback));
  const sent = receiver.requests.length;
  const events = new Set(service.outcomes.map(({ eventId }) => eventId));
  const published = service.outcomes.length;

  await service.stop();
  const topic = `${service.prefix}.requested`;
  await service.topics.admin.resetOffsets({ groupId: topic, topic, earliest: true });
  await service.start();

  expect(await Promise.all(ids.map(untilApplied))).toEqual(before);
  expect(receiver.requests).toHaveLength(sent);
  const repeats = service.outcomes.slice(published).filter(({ reason }) => reason !== 'conflict');
  expect(repeats.length).toBeGreaterThan(0);
  expect(repeats.filter(({ eventId }) => !events.has(eventId))).toEqual([]);
});

it('an ordering key keeps its order when its later request has a lower offset', async () => {
  const ordered = (id: string, fields = {}) => JSON.stringify(request(id, { orderingKey: 'moves', ...fields }));
  const fillers = Array.from({ length: 500 }, () => ({ partition: 0, value: null }));
  const values = [ordered('moves-1', { delay: '1h' }), ordered('moves-2')];
  await service.topics.send('requested', [...fillers, ...values.map((value) => ({ partition: 0, value }))]);
  await until(async () => (await getCallback('moves-2')).waitingFor === 'lane');
  await service.topics.send('requested', [{ partition: 1, value: ordered('moves-3') }]);
  await until(async () => (await getCallback('moves-3')).waitingFor === 'lane');

  await service.produce({ action: 'retry', id: 'moves-1' });
  await Promise.all([service.outcome('moves-2'), service.outcome('moves-3')]);
  const paths = receiver.requests.map(({ path }) => path).filter((path) => path.startsWith('/moves'));
  expect(paths).toEqual(['/moves-1', '/moves-2', '/moves-3']);
});
