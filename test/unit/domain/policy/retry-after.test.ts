import { describe, expect, it } from 'vitest';
import { DAY, HOUR, MINUTE } from '../../../../src/domain/text/duration.js';
import { retryAfterMs } from '../../../../src/domain/policy/retry-after.js';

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
    '%j asks for no wait',
    (header) => expect(retryAfterMs(header, now)).toBeUndefined(),
  );
});
