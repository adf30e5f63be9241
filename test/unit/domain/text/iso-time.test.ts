import fc from 'fast-check';
import { expect, it } from 'vitest';
import { isoTime } from '../../../../src/domain/text/iso-time.js';

it('isoTime formats any time as toISOString does', () => {
  const near = fc.integer({ min: 1_800_000_000_000, max: 1_800_200_000_000 }).map((ms) => new Date(ms));
  const property = fc.property(fc.oneof(near, fc.date({ noInvalidDate: true })), (date) => {
    expect(isoTime(date.getTime())).toBe(date.toISOString());
  });
  fc.assert(property, { seed: 1, numRuns: 1000 });
});
