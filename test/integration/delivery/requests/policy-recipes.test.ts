import { afterAll, describe, expect, it } from 'vitest';
import { parseDuration } from '../../../../src/domain/text/duration.js';
import { type Reply, startReceiver } from '../../../support/receiver.js';
import { startService } from '../../../support/service.js';
import { until } from '../../../support/until.js';

// These tests follow the four recipes of docs/policies.md.

const config = `
policies:
  bank:
    ladder: [100ms, 100ms]
    ack: { json: /code, equals: 0000 }
    giveUpOn: [404]
  spread:
    ladder: [1h]
    jitter: 0.5
`;
const receiver = await startReceiver();
const service = await startService({ config, producerTimestamps: true });
const receivers = [receiver];
afterAll(() => Promise.all([service, ...receivers].map((it) => it.close())));

/** A receiver that sends Retry-After needs its own port, because that delays all of a destination's callbacks. */
async function ownReceiver(otherwise?: Reply) {
  const own = await startReceiver({ otherwise });
  receivers.push(own);
  return own;
}

const getCallback = async (id) => (await service.api.get(`/v1/callbacks/${id}`)).body;
const endOf = ({ startedAt, durationMs }) => Date.parse(startedAt) + durationMs;

/** Returns the wait that follows attempt number `attempts`, once that attempt is saved. */
async function waitAfter(id, attempts) {
  const callback = await until(async () => {
    const seen = await getCallback(id);
    return seen.roundAttempts >= attempts && seen.nextAttemptAt && seen;
  });
  expect(callback.roundAttempts).toBe(attempts);
  return Date.parse(callback.nextAttemptAt) - endOf(callback.attempts.at(-1));
}

/** A step counts from a moment just after the attempt's end, so it may look a little longer but never shorter. */
function expectStep(waitMs, step) {
  expect(waitMs).toBeGreaterThan(parseDuration(step)! - 3);
  expect(waitMs).toBeLessThan(parseDuration(step)! + 2000);
}

/** Checks each step from attempt number `first` on, and skips its wait with a `retry`. */
async function climb(id, steps, first = 1) {
  for (const [index, step] of steps.split(' ').entries()) {
    expectStep(await waitAfter(id, first + index), step);
    await service.produce({ action: 'retry', id });
  }
}

describe.concurrent('the recipe for a stepped sender', () => {
  it('uses every step, first to last', async () => {
    const url = receiver.url('/stepped', { body: 'false' });
    await service.produce({ id: 'stepped', url, body: { order: 1 }, policy: 'stepped' });

    await receiver.received('/stepped', 3);
    await climb('stepped', '10s 30s 1m 5m 10m 30m 1h 2h', 3);
    const outcome = await service.outcome('stepped');
    expect(outcome).toMatchObject({ reason: 'exhausted', attempts: 11, lastError: 'not_acknowledged' });
    const [first, second, third, ...rest] = receiver.at('/stepped');
    expect(second.at - first.answeredAt!).toBeGreaterThanOrEqual(1000);
    expect(third.at - second.answeredAt!).toBeGreaterThanOrEqual(5000);
    expect(rest).toHaveLength(8);
  });

  it('stops at `true`, and sends an order number once', async () => {
    const url = receiver.url('/order', { body: '' }, { body: 'true\n' });
    const order = (id) => ({ id, url, body: { order: 2002 }, policy: 'stepped' });
    await service.produce(order(2002), order('2002'));

    expect(await service.outcome('2002')).toMatchObject({ status: 'delivered', attempts: 2 });
    expect(receiver.at('/order').map(({ method, text }) => method + text)).toEqual(Array(2).fill('POST{"order":2002}'));
    expect(await getCallback('2002')).toMatchObject({ connectTimeout: '3s', timeout: '7s' });
  });
});

describe.concurrent('the recipe for a delay-queue sender', () => {
  const xml = (code) => ({ body: `<xml>\n<return_code><![CDATA[${code}]]></return_code>\n</xml>` });

  it("climbs WeChat Pay's ladder with the signed bytes, until the XML says SUCCESS", async () => {
    const gbk = Buffer.from('<xml><attach>\xb6\xa9\xb5\xa5</attach><sign>A1</sign></xml>', 'latin1');
    const url = receiver.url('/wechat?mch=%b6%A9+1', ...Array(15).fill(xml('FAIL')), xml('SUCCESS'));
    const content = { bodyBase64: gbk.toString('base64'), contentType: 'text/xml; charset=GBK' };
    await service.produce({ id: 'wechat', url, ...content, policy: 'wechatpay-v2' });

    await climb('wechat', '15s 15s 30s 3m 10m 20m 30m 30m 30m 1h 3h 3h 3h 6h 6h');
    expect(await service.outcome('wechat')).toMatchObject({ status: 'delivered', attempts: 16 });
    expect(receiver.at('/wechat')).toMatchObject(
      Array(16).fill({ url: '/wechat?mch=%b6%A9+1', body: gbk, headers: { 'content-type': content.contentType } }),
    );
  });

  it('lets no long wait hold up a short one', async () => {
    const steps = ['4s', '9s', '25s', '2m', '366d'].flatMap((step) => Array(6).fill(step));
    const url = receiver.url('/long', 500);
    await service.produce(...steps.map((step, n) => ({ id: `long-${n}`, url, body: {}, ladder: [step, '366d'] })));
    await receiver.received('/long', steps.length);
    const short = receiver.url('/short', { body: 'fail' }, { body: ' success\r\n' });
    await service.produce({ id: 'short', url: short, body: {}, policy: 'quick' });

    expect(await service.outcome('short')).toMatchObject({ status: 'delivered', attempts: 2 });
    const [first, second] = receiver.at('/short');
    expect(second.at - first.answeredAt!).toBeGreaterThanOrEqual(5000);
    expectStep(await waitAfter('long-18', 1), '2m');
    expectStep(await waitAfter('long-29', 1), '366d');
  });
});

describe.concurrent('the recipe for a scheduled sender', () => {
  it("sends before and after an event's time, and neither early", async () => {
    const soon = Date.now() + 3000;
    const at = (id, deliverAt, delay) => ({ id, url: receiver.url(`/${id}`), body: {}, deliverAt, delay });
    await service.produce(at('before', new Date(soon + 300_000), '-5m'), at('after', (soon - 600_000) / 1000, 'PT10M'));

    for (const id of ['before', 'after']) {
      expect(await service.outcome(id)).toMatchObject({ status: 'delivered', dueAt: new Date(soon).toISOString() });
      expect(receiver.at(`/${id}`)[0].at).toBeGreaterThanOrEqual(soon);
    }
  });

  it('closes an order 30 minutes after its record, unless it is paid first', async () => {
    const close = (id, minutesAgo) => ({
      key: id,
      value: JSON.stringify({ id, url: receiver.url(`/${id}`), body: {}, delay: '30m' }),
      timestamp: String(Date.now() - minutesAgo * 60_000),
    });
    await service.topics.send('requested', [close('unpaid', 29.95), close('paid', 1)]);
    const { status, requestedAt, nextAttemptAt } = await until(
      async () => (await getCallback('paid')).id && getCallback('paid'),
    );
    expect([status, Date.parse(nextAttemptAt) - Date.parse(requestedAt)]).toEqual(['scheduled', 1_800_000]);
    await service.produce({ action: 'cancel', id: 'paid' });

    expect(await service.outcome('paid')).toMatchObject({ status: 'cancelled', attempts: 0 });
    expect(await service.outcome('unpaid')).toMatchObject({ status: 'delivered' });
    expect(receiver.at('/paid')).toEqual([]);
  });

  it('starts no attempt after expiresAt, and publishes the outcome at that time', async () => {
    const expiresAt = Date.now() + 6000;
    const url = receiver.url('/stale');
    await service.produce(
      { id: 'stale', url, body: {}, expiresAt: Date.now() - 1 },
      { id: 'overtaken', url, body: {}, delay: '1h', expiresAt },
      { id: 'lapsing', url: receiver.url('/lapsing', 500), body: {}, ladder: ['1h'], expiresAt },
    );

    expect(await service.outcome('stale')).toMatchObject({ status: 'expired', attempts: 0 });
    expect(await service.outcome('overtaken')).toMatchObject({ status: 'expired', attempts: 0 });
    const lapsed = await service.outcome('lapsing');
    expect(lapsed).toMatchObject({ status: 'expired', reason: null, attempts: 1 });
    expect(Date.parse(lapsed.finishedAt)).toBeGreaterThanOrEqual(expiresAt);
    await service.produce({ action: 'retry', id: 'stale' });
    expect(await service.outcome({ id: 'stale', round: 2 })).toMatchObject({ status: 'expired', attempts: 0 });
    expect(receiver.at('/stale')).toEqual([]);
  });
});

describe.concurrent("a receiver's reply", () => {
  it.each([
    [429, '600', '10m'],
    [503, '86400000', '24h'],
    [429, '5', '1m'],
    [429, '-600', '1m'],
    [500, '600', '1m'],
  ])('of %i with Retry-After: %s makes a step of 1m last %s', async (status, header, step) => {
    const id = `wait-${status}-${header}`;
    const url = await ownReceiver({ status, headers: { 'Retry-After': header } }).then((it) => it.url());
    await service.produce({ id, url, body: {}, ladder: ['1m'] });
    expectStep(await waitAfter(id, 1), step);
  });

  it('may give Retry-After as a date', async () => {
    const date = new Date(Date.now() + 4000).toUTCString();
    const receiver = await ownReceiver();
    const url = receiver.url('/dated', { status: 429, headers: { 'Retry-After': date } }, 200);
    await service.produce({ id: 'dated', url, body: {}, ladder: ['100ms'] });

    expect(await service.outcome('dated')).toMatchObject({ status: 'delivered', attempts: 2 });
    expect(receiver.at('/dated')[1].at).toBeGreaterThanOrEqual(Date.parse(date));
  });

  it.each([
    ['default', [410], { reason: 'gone', attempts: 1 }],
    ['bank', [500, 404], { reason: 'gone', attempts: 2, lastStatusCode: 404 }],
    ['bank', [410], { reason: 'exhausted', attempts: 3 }],
    ['bank', [{ body: '{"code":0}' }, { body: '{"code":"0000"}' }], { status: 'delivered', attempts: 2 }],
  ])('under the policy %s, with the replies %j, ends the callback as %j', async (policy, replies, outcome) => {
    const id = `${policy}-${Object.values(outcome).join('-')}`;
    await service.produce({ id, url: receiver.url(`/${id}`, ...replies), body: {}, policy });
    expect(await service.outcome(id)).toMatchObject({ ...outcome, policy });
  });

  it('is followed by a step that jitter has only lengthened', async () => {
    const ids = Array.from({ length: 8 }, (_, n) => `spread-${n}`);
    await service.produce(...ids.map((id) => ({ id, url: receiver.url('/spread', 500), body: {}, policy: 'spread' })));
    const minutes = (await Promise.all(ids.map((id) => waitAfter(id, 1)))).map((ms) => Math.round(ms / 60_000));
    expect(minutes.filter((each) => each < 60 || each > 90)).toEqual([]);
    expect(new Set(minutes).size).toBeGreaterThan(1);
  });
});

describe('the recipe for a best-effort sender', () => {
  it('puts the content in a GET query, logs each attempt, and goes on after a restart', async () => {
    const url = receiver.url('/best?merchant=42', { body: 'busy' }, { status: 500, body: 'oops' }, { body: 'OK' });
    const rule = { ladder: ['100ms', '3s'], maxAttempts: 5, ack: { equals: 'ok', ignoreCase: true } };
    await service.produce({ id: 'best', url, form: { orderNo: 3003, item: '茶 & 点' }, policy: 'roncoo', ...rule });
    await receiver.received('/best', 2);
    await service.restart();

    expect(await service.outcome('best')).toMatchObject({ status: 'delivered', attempts: 3 });
    const target = '/best?merchant=42&orderNo=3003&item=%E8%8C%B6+%26+%E7%82%B9';
    expect(receiver.at('/best')).toMatchObject(Array(3).fill({ method: 'GET', url: target, text: '' }));
    const { form, attempts } = await getCallback('best');
    expect(form).toEqual({ orderNo: '3003', item: '茶 & 点' });
    expect(attempts).toMatchObject([
      { number: 1, url: expect.stringContaining(url), statusCode: 200, response: 'busy', error: 'not_acknowledged' },
      { number: 2, statusCode: 500, response: 'oops', error: 'bad_status' },
      { number: 3, statusCode: 200, response: 'OK', error: null },
    ]);
  });
});
