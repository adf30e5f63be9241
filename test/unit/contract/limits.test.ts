import { describe, expect, it } from 'vitest';
import { choosePolicy } from '../../../src/domain/policy/choose-policy.js';
import { DAY } from '../../../src/domain/text/duration.js';
import { tooFarAhead } from '../../../src/domain/callback/limits.js';
import { PRESETS } from '../../../src/domain/policy/presets.js';
import { readFields } from '../../../src/contract/read.js';
import { CONTEXT, rejection, request, url } from './reading.js';

const KIB = 1024;
const x = (count) => 'x'.repeat(count);

describe("a value at its limit is accepted, and one just past it is refused with the field's name", () => {
  it.each<[string, string, (over: number) => object]>([
    ['url', '8 KiB', (over) => ({ url: `${url}?${x(8 * KIB - url.length - 1 + over)}` })],
    ['metadata', '16 KiB', (over) => ({ metadata: { k: '订'.repeat(5461) + x(over) } })],
    ['headers', '32 KiB', (over) => ({ headers: { k: x(32 * KIB - 1 + over) } })],
    ['id', '256 characters', (over) => ({ id: '订'.repeat(256 + over) })],
    ['tenant', '256 characters', (over) => ({ tenant: x(256 + over) })],
    ['reference', '1024 characters', (over) => ({ reference: x(1024 + over) })],
    ['maxAttempts', '1 to 100', (over) => ({ maxAttempts: 100 + over })],
    ['maxAttempts', '1 to 100', (over) => ({ maxAttempts: 1 - over })],
    ['ladder', '99 items', (over) => ({ ladder: Array(99 + over).fill('1s') })],
    ['ladder', '100ms', (over) => ({ ladder: [`${100 - over}ms`] })],
    ['ladder', '366d', (over) => ({ ladder: [`366d${over}ms`] })],
    ['delay', '366d', (over) => ({ delay: `366d${over}ms` })],
    ['delay', '-366d', (over) => ({ delay: `-366d${over}ms` })],
    ['timeout', '60s', (over) => ({ timeout: `${60_000 + over}ms` })],
  ])('%s: %s', (field, limit, fields) => {
    request(fields(0));
    const { message } = rejection(fields(1));
    expect(message).toMatch(new RegExp(`^${field}.* limit.* ${limit}`));
    expect(message.length).toBeLessThan(250);
  });

  it('the record: 1 MiB', () => {
    const record = (bytes) => `{"id":7,"tenant":"shop","url":"${url}","body":"`.padEnd(bytes - 2, 'x') + '"}';
    expect(request(record(KIB * KIB)).id).toBe('7');
    expect(rejection(record(KIB * KIB + 1))).toMatchObject({
      reason: 'too_large',
      id: '7',
      tenant: 'shop',
      message: expect.stringContaining('limit of 1 MiB'),
    });
  });

  it('deliverAt: 366 days', () => {
    const now = 1_800_000_000_000;
    const ahead = (ms, delay?) => tooFarAhead(request({ deliverAt: now + ms, delay }), now)?.message;
    expect([ahead(366 * DAY), ahead(367 * DAY, '-1d'), ahead(-900 * DAY)]).toEqual([undefined, undefined, undefined]);
    expect(ahead(366 * DAY + 1)).toContain('limit of 366 days');
    expect(ahead(300 * DAY, '67d')).toContain('with delay 67d is over the limit');
  });

  it("a GET's form: 8 KiB with its URL", () => {
    const chosen = (method, over) =>
      choosePolicy(PRESETS, request({ method, body: null, form: { k: x(8 * KIB - url.length - 3 + over) } }));
    expect([chosen('GET', 0), chosen('POST', 1)]).toMatchObject([{ method: 'GET' }, { method: 'POST' }]);
    expect(chosen('GET', 1)).toMatchObject({ reason: 'too_large', message: expect.stringContaining('8 KiB') });
  });
});

it('assumes no tenant for a record that is too large to read', () => {
  const record = JSON.stringify({ id: 'a', body: x(2 * KIB * KIB), tenant: 'shop' });
  expect(rejection(record)).toMatchObject({ reason: 'too_large', id: 'a', tenant: undefined });
  expect(rejection(Buffer.alloc(2 * KIB * KIB, 0xff)).reason).toBe('too_large');
});

// Work that recursed, or grew with the square of the size, would overflow the stack or outlast the test's time-out.
describe('a pathological record', () => {
  const deep = '['.repeat(400_000) + ']'.repeat(400_000);

  it('keeps a deeply nested body', () => {
    expect(String(request(`{"url":"${url}","body":${deep}}`).body) === deep).toBe(true);
  });

  it.each(['id', 'url', 'headers', 'form', 'ladder', 'ack', 'deliverAt', 'metadata', 'action'])(
    'is refused for deep nesting in %s',
    (name) => {
      expect(rejection(`{"id":"a","url":"${url}","${name}":${deep}}`).reason).toBe('invalid');
      expect(rejection(`{"id":"a","url":"${url}","${name}":{"status":${deep}}}`).reason).toBe('invalid');
    },
  );

  it('is refused for endlessly nested envelopes', () => {
    const count = 40_000;
    expect(rejection(`${'{"schema":0,"payload":'.repeat(count)}{}${'}'.repeat(count)}`).reason).toBe('invalid');
  });

  it('is refused for a decoded body that contains itself', () => {
    const body: object[] = [];
    body.push(body);
    expect(readFields({ url, body }, CONTEXT)).toMatchObject({ rejection: { reason: 'invalid' } });
  });

  it.each(['1', '1s', ' ', '=', '@', '\\', '?'])('is refused for a long run of %j in any field', (run) => {
    const long = `!${run.repeat(400_000)}!`;
    for (const name of ['url', 'method', 'bodyBase64', 'ladder', 'maxAttempts', 'delay', 'deliverAt', 'policy']) {
      for (const value of [long, long.slice(1)]) {
        expect(rejection({ body: null, [name]: value }).message.length).toBeLessThan(500);
      }
    }
  });

  it('names only the first of very many unknown fields', () => {
    const many = Object.fromEntries(Array.from({ length: 60_000 }, (_, index) => [`f${index}`, 1]));
    expect(request(many).unknownFields).toHaveLength(20);
  });
});
