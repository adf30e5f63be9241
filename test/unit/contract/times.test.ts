import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DAY, formatDuration, HOUR, MINUTE, parseDuration } from '../../../src/domain/text/duration.js';
import { retryAfterMs } from '../../../src/domain/policy/retry-after.js';
import { isUnsetTime, parseTime, timeAdvice } from '../../../src/contract/fields/parse-time.js';

const seeded = { seed: 4, numRuns: 1000 };
const madeOf = (characters) => fc.string({ unit: fc.constantFrom(...characters), maxLength: 30 });

describe('a duration', () => {
  it.each([
    [250, ['250ms', '0.25s', 'PT0.25S', '250 millis']],
    [
      90 * MINUTE,
      ['1h30m', '1h 30m', '1h30m0s', '1.5h', '90 minutes', ' +90min ', 'PT1H30M', 'pt90m', 'P0Y0M0DT1H30M'],
    ],
    [14 * DAY, ['14d', '2w', '14 Days', 'P14D', 'P2W', 'PT336H', 'P13DT24H']],
    [-5 * MINUTE, ['-5m', '-4m60s', '-PT5M', 'PT-5M', 'PT-4M-60S']],
    [0, ['0s', '-0ms', 'PT0S', 'P0D']],
  ])('of %i ms is read from %j', (ms, spellings) => {
    expect(spellings.map(parseDuration)).toEqual(spellings.map(() => ms));
  });

  it.each([
    '',
    '5',
    '0',
    's',
    '-',
    '1h30',
    '5x',
    '1e3s',
    '1,5s',
    '5M',
    '1y',
    '00:05:00',
    '--5m',
    'P',
    'PT',
    'P1DT',
    'P1M',
    'P1Y',
    'P5S',
    '5s 30s',
    '5s2m',
  ])('is not read from %j', (text) => expect(parseDuration(text)).toBeUndefined());

  it('reads back as it is printed, and as ISO 8601', () => {
    const property = fc.property(fc.integer({ min: -400 * DAY, max: 400 * DAY }), (ms) => {
      expect(parseDuration(formatDuration(ms))).toBe(ms);
      expect(parseDuration(`PT${(ms / 1000).toFixed(3)}S`)).toBe(ms);
    });
    fc.assert(property, seeded);
  });

  it('is a whole number or nothing, for any text', () => {
    const property = fc.property(fc.oneof(madeOf('019.- PTDHMSmsh'), fc.string({ unit: 'binary' })), (text) =>
      Number.isInteger(parseDuration(text) ?? 0),
    );
    fc.assert(property, seeded);
  });
});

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
  ])('is unset as %j', (written) => expect(isUnsetTime(written)).toBe(true));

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

  it('is one that Date can print, or has a fault, for any input', () => {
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

describe('Retry-After', () => {
  const now = Date.UTC(2026, 2, 1, 10);

  it.each([
    [' 120 ', 2 * MINUTE],
    ['Sun, 01 Mar 2026 11:00:00 GMT', HOUR],
    ['Sunday, 01-Mar-26 11:00:00 GMT', HOUR],
    ['Sun Mar  1 11:00:00 2026', HOUR],
    ['Sun, 1 Mar 2026 19:00:00 +0800', HOUR],
    ['3600000', DAY],
    ['9'.repeat(400), DAY],
    ['Fri, 01 Jan 2100 00:00:00 GMT', DAY],
  ])('%j asks for %i ms', (header, ms) => expect(retryAfterMs(header, now)).toBe(ms));

  it.each([undefined, '', '0', '-60', '2.5', '1e3', '5s', 'later 2030', 'Sun, 01 Mar 2026 09:00:00 GMT'])(
    '%j asks for nothing',
    (header) => expect(retryAfterMs(header, now)).toBeUndefined(),
  );
});
