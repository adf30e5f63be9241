import { randomBytes } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { ReplyBody, ReplyMemory } from '../../../src/http/reply/body.js';
import { CLOSE, reply, startSocketReceiver } from '../../support/merchants/socket-receiver.js';
import { until } from '../../support/until.js';
import { sender, started } from './test-sender.js';

const KIB = 1024;
const WORD = { ack: { equals: 'success' } };
const LARGE = reply(200, `${' '.repeat(200 * KIB)}success`);
const times = <T>(count: number, make: () => T) => Array.from({ length: count }, make);

describe.concurrent('large replies', () => {
  it('hold no more than the shared memory and 16 KiB each, and the newest stay whole', () => {
    const memory = new ReplyMemory(4096 * KIB);
    const bodies = times(200, () => new ReplyBody(memory));
    const whole = randomBytes(1000 * KIB);
    for (let at = 0, size = 7; at < whole.length; at += size, size = Math.min(3 * size, 50_001)) {
      for (const body of bodies) body.append(whole.subarray(at, at + size));
    }
    const kept = bodies.map((body) => body.end());
    expect(kept.reduce((sum, { length }) => sum + length, 0)).toBeLessThanOrEqual((4096 + 200 * 16) * KIB);
    expect(kept.map(({ length }) => length)).toEqual(bodies.map(({ isTruncated }) => (isTruncated ? 16 : 1000) * KIB));
    expect(kept.every((bytes) => bytes.equals(whole.subarray(0, bytes.length)))).toBe(true);
    expect(bodies.map(({ isTruncated }) => isTruncated).slice(-5)).toEqual([true, false, false, false, false]);
  });

  it('give their memory back when they end', async () => {
    const send = sender({ replyMemory: 600 * KIB });
    const { url } = await started(startSocketReceiver([LARGE]));
    for (let count = 0; count < 8; count++) expect((await send({ url, ...WORD })).kind).toBe('acknowledged');
  });

  it('that stall time out as usual, and do not keep another large reply from being checked', async () => {
    const send = sender({ replyMemory: 600 * KIB });
    const stalling = await started(startSocketReceiver([LARGE.subarray(0, -1)]));
    const stalled = Promise.all(times(20, () => send({ url: stalling.url, ...WORD, timeout: '3s' })));
    await until(() => stalling.requests.length === 20);
    const { url } = await started(startSocketReceiver([LARGE]));
    expect((await send({ url, ...WORD })).kind).toBe('acknowledged');
    expect(await stalled).toMatchObject(times(20, () => ({ error: 'timeout', reply: { statusCode: 200 } })));
  });

  it('that found no memory spend no attempt, unless their status alone decides the result', async () => {
    const send = sender({ replyMemory: 0 });
    const good = await started(startSocketReceiver([LARGE]));
    const bad = await started(startSocketReceiver([reply(500, 'x'.repeat(200 * KIB))]));
    expect(await send({ url: good.url, ...WORD })).toMatchObject({ kind: 'interrupted' });
    expect(await send({ url: good.url })).toMatchObject({ kind: 'acknowledged' });
    expect(await send({ url: bad.url, ...WORD })).toMatchObject({
      error: 'bad_status',
      reply: { response: 'x'.repeat(2048) },
    });
  });
});

describe.concurrent('with few sockets', () => {
  const open = (receivers: { sockets: { destroyed: boolean }[] }[]) =>
    receivers.flatMap(({ sockets }) => sockets).filter(({ destroyed }) => !destroyed).length;

  it('the connections that have been idle for longest are closed, and a busy host keeps its own', async () => {
    const send = sender({ sockets: 9 });
    const [busy, ...others] = await Promise.all(times(20, () => started(startSocketReceiver([reply(200)]))));
    for (const { url } of others.flatMap((other) => [other, busy])) {
      expect((await send({ url })).kind).toBe('acknowledged');
    }
    await until(() => open([busy, ...others]) === 3, { timeoutMs: 10_000 });
    expect(busy.sockets).toHaveLength(1);
  });

  it('a burst of requests waits for sockets to become free', async () => {
    const send = sender({ sockets: 3 });
    const receiver = await started(startSocketReceiver([10, reply(200)]));
    const results = await Promise.all(times(12, () => send({ url: receiver.url })));
    expect(results).toMatchObject(times(12, () => ({ kind: 'acknowledged' })));
    expect(receiver.sockets.length).toBeLessThan(12);
  });

  it('idle connections are closed for new requests, and a request that finds no socket spends no attempt', async () => {
    const send = sender({ sockets: 3 });
    const healthy = await started(startSocketReceiver([reply(200)]));
    const hanging = await started(startSocketReceiver([]));
    await send({ url: healthy.url });
    const hung = times(3, () => send({ url: hanging.url }));
    await until(() => hanging.requests.length === 3 && open([healthy]) === 0, { timeoutMs: 10_000 });
    expect(await send({ url: healthy.url })).toEqual({
      kind: 'interrupted',
      detail: expect.stringContaining('ulimit'),
    });

    hanging.sockets.forEach(CLOSE);
    await Promise.all(hung);
    expect((await send({ url: healthy.url })).kind).toBe('acknowledged');
  });
});
