import { PassThrough } from 'node:stream';
import { setImmediate } from 'node:timers/promises';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { hasMoreValuesThan, splitArray } from '../../../src/api/body/json-scanner.js';
import { BodyReader, MIB } from '../../../src/api/body/body-reader.js';

describe('splitting an array', () => {
  const split = (text: string, most = 10) => {
    const items = splitArray(Buffer.from(text), most);
    return Array.isArray(items) ? items.map(String) : items;
  };

  it('gives each item as it was written', () => {
    const items = fc.array(fc.json({ stringUnit: 'grapheme' }), { maxLength: 10 });
    const holds = (texts: string[]) => {
      expect(split(`\uFEFF [\n${texts.join(' ,\r\n')}\t] `)).toEqual(texts);
    };
    fc.assert(fc.property(items, holds), { seed: 1 });
    holds(['"a,]"', String.raw`"\\"`, String.raw`"\"]"`, '10.10']);
  });

  it.each(['[', '[1,', '[1,]', '[,1]', '[1}', '[1]]', '[1] [2]', '[[1]', '["]'])('refuses %s', (text) => {
    expect(split(text)).toBe('malformed');
  });

  it.each(['{"a": [1]}', '"[1]"', ' '])('reports that %j is not an array', (text) =>
    expect(split(text)).toBe('no_array'),
  );

  it('stops at the item after the limit, whatever follows', () => {
    expect([split('[1,2]', 2), split('[1,2,3]', 2), split('[1,2,3,"', 2)]).toEqual([
      ['1', '2'],
      'too_many',
      'too_many',
    ]);
  });
});

it.each(['[0,0,0]', '[[[0]]]', '{"a":",[{","b":{"c":0}}'])('counts three values in %s', (text) => {
  expect([2, 3].map((most) => hasMoreValuesThan(Buffer.from(text), most))).toEqual([true, false]);
});

describe('uploads', () => {
  const LARGE = Buffer.alloc(15 * MIB);
  let reader: BodyReader;
  beforeEach(() => {
    reader = new BodyReader();
    vi.useFakeTimers({ toFake: ['Date', 'setTimeout', 'clearTimeout'] });
  });
  afterEach(() => vi.useRealTimers());

  /** Starts an upload with these bytes. Its `result` becomes its body's length, or the status of its refusal. */
  async function upload(bytes: Buffer, work = async (body: Buffer) => body.length) {
    const source = new PassThrough();
    const it = { source, result: undefined as unknown, end: () => source.end() && setImmediate() };
    reader.withBody(source, { limit: 16 * MIB }, work).then(
      (length) => (it.result = length),
      ({ status }) => (it.result = `refused ${status}`),
    );
    source.write(bytes);
    await setImmediate();
    return it;
  }
  const stalled = (count: number) => Promise.all(Array.from({ length: count }, () => upload(LARGE)));
  const waiting = (all: { result: unknown }[]) => all.filter(({ result }) => result === undefined).length;

  it('are put together from their chunks', async () => {
    let text = '';
    const { source, end } = await upload(Buffer.from('a'), async (body) => (text = String(body)).length);
    for (const chunk of ['b', 'cde', 'f']) source.write(chunk);
    await end();
    expect(text).toBe('abcdef');
  });

  it('are refused once they pass the limit, if no length was declared', async () => {
    const one = await upload(Buffer.alloc(16 * MIB + 1));
    expect(one.result).toBe('refused 413');
  });

  it('hold 64 MiB in all, and a large one is refused to make room for a smaller one', async () => {
    const large = await stalled(60);
    expect(waiting(large)).toBe(4);
    const smaller = await upload(Buffer.alloc(5 * MIB));
    await smaller.end();
    expect([smaller.result, waiting(large)]).toEqual([5 * MIB, 3]);
  });

  it('that are slow are refused to make room for a new one, even a larger one', async () => {
    await Promise.all(Array.from({ length: 64 }, () => upload(LARGE.subarray(0, MIB))));
    vi.advanceTimersByTime(2001);
    const fresh = await upload(LARGE);
    await fresh.end();
    expect(fresh.result).toBe(LARGE.length);
  });

  it('count against the budget until their route has ended or their client has disconnected', async () => {
    let fail;
    const failure = new Promise<number>((_, reject) => (fail = reject));
    for (let count = 0; count < 4; count++) await (await upload(LARGE, () => failure)).end();
    expect((await upload(LARGE)).result).toBe('refused 503');
    fail({ status: 500 });
    await setImmediate();
    for (const { source } of await stalled(4)) source.destroy();
    await setImmediate();
    expect(waiting(await stalled(4))).toBe(4);
  });

  it('are refused after 10 s without a byte', async () => {
    const one = await upload(Buffer.from('['));
    await vi.advanceTimersByTimeAsync(9000);
    one.source.write(' ');
    await setImmediate();
    await vi.advanceTimersByTimeAsync(9000);
    expect(one.result).toBeUndefined();
    await vi.advanceTimersByTimeAsync(1000);
    expect(one.result).toBe('refused 408');
  });
});
