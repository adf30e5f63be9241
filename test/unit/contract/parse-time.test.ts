import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { MINUTE } from '../../../src/domain/text/duration.js';
import { isUnsetTime, parseTime, timeAdvice } from '../../../src/contract/fields/parse-time.js';

const seeded = { seed: 4, numRuns: 1000 };
const madeOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 30 });

describe('a time', () => {
  const TEN = Date.UTC(2026, 2, 1, 10);

  it.each([
    '2026-03-01T10:00:00Z',
    '2026-03-01t10:00:00z',
    '2026-03-01 18:00:00+08:00',
    '2026-03-01T04:30:00-05:30',
    '2026-03-01T10:00Z',
    '2026-03-01T18:00:00.000+0800',
    '2026-03-01 18:00:00+08',
    '2026-03-01 18:00:00 +0800',
    '2026-03-01T18:00+08:00[Asia/Shanghai]',
    '2026-03-01 10:00:00 UTC',
    '2026-03-01T10:00:00.000000000Z',
    '2026-03-01T09:59:60Z',
    TEN,
    TEN / 1000,
    String(TEN),
    ` ${TEN / 1000}.0 `,
  ])('is read from %j', (written) => expect(parseTime(written)).toBe(TEN));

  it('is rounded up to a millisecond, so that nothing happens early', () => {
    const written = ['2026-03-01T10:00:00.123000001Z', '2026-03-01T10:00:00,124Z', TEN / 1000 + 0.1234, TEN + 123.5];
    expect(written.map(parseTime)).toEqual(written.map(() => TEN + 124));
  });

  it.each([
    ['2026-03-01T10:00:00.5', 'has no time zone; write 2026-03-01T10:00:00.5Z'],
    ['2026-03-01', 'has no time zone; write 2026-03-01T00:00:00Z'],
    ['20260301100000', 'has no time zone; write 2026-03-01T10:00:00Z'],
    [202_603_011_000, 'has no time zone; write 2026-03-01T10:00:00Z'],
    [20_260_301, 'is before 1973'],
    [-1, 'is before 1973'],
    [TEN * 1000, 'not a finer unit'],
    ['2026-02-30T10:00:00Z', 'is not a time'],
    ['2026-03-01T25:00:00Z', 'is not a time'],
    ['2026-03-01T10:00:00 CST', 'is not a time'],
    ['01/03/2026 10:00 +08:00', 'is not a time'],
    ['tomorrow', 'is not a time'],
  ])('is refused as %j: %s', (written, fault) => {
    expect([parseTime(written), isUnsetTime(written)]).toEqual([undefined, false]);
    expect(timeAdvice(written)).toContain(fault);
  });

  it.each([
    '0001-01-01T00:00:00Z',
    '0001-01-01T08:05:43+08:05',
    '0000-12-31T19:00:00-05:00',
    '0001-01-01T00:00:00',
    -62_135_596_800,
    -62_135_596_800_000,
    '1970-01-01T00:00:00Z',
    '1970-01-01T00:00:00.000000000Z',
    '1970-01-01T08:00:00+08:00',
    '1969-12-31T19:00:00-05:00',
    '1970-01-01T00:00:00+08:00',
    '1970-01-01 00:00:00',
    0,
  ])('counts as never set if it is %j', (written) => expect(isUnsetTime(written)).toBe(true));

  it('is the same instant in every zone and as an epoch time', () => {
    const instant = fc.integer({ min: Date.UTC(2001, 0), max: Date.UTC(2200, 0) });
    const property = fc.property(instant, fc.integer({ min: -56, max: 56 }), (ms, quarters) => {
      const ahead = quarters * 15 * MINUTE;
      const offset = (ahead < 0 ? '-' : '+') + new Date(Math.abs(ahead)).toISOString().slice(11, 16);
      const local = new Date(ms + ahead).toISOString().replace('Z', offset);
      expect([local, local.replace('T', ' '), ms, ms / 1000].map(parseTime)).toEqual([ms, ms, ms, ms]);
    });
    fc.assert(property, seeded);
  });

  it('either parses to a valid Date or has advice, for any input', () => {
    const two = fc.nat(99).map((n) => String(n).padStart(2, '0'));
    const calendar = fc
      .tuple(fc.constantFrom('0000', '2028', '9999'), two, two, two, two, madeOf('Z+-:.0259'))
      .map(([year, month, day, hour, minute, rest]) => `${year}-${month}-${day}T${hour}:${minute}${rest}`);
    const property = fc.property(fc.oneof(calendar, madeOf('019.-'), fc.double(), fc.string()), (written) => {
      const ms = parseTime(written);
      if (ms === undefined) expect(timeAdvice(written)).toContain('; write');
      else expect(new Date(ms).getTime()).toBe(ms);
    });
    fc.assert(property, seeded);
  });
});
