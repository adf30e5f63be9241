import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { DAY, formatDuration, MINUTE, parseDuration } from '../../../../src/domain/text/duration.js';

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

  it('parses to a whole number or undefined, for any text', () => {
    const property = fc.property(fc.oneof(madeOf('019.- PTDHMSmsh'), fc.string({ unit: 'binary' })), (text) =>
      Number.isInteger(parseDuration(text) ?? 0),
    );
    fc.assert(property, seeded);
  });
});
