import { describe, expect, it } from 'vitest';
import { afterPauseChange } from '../../../../src/domain/destination/disablement.js';

const disabled = { reason: 'gone', at: 5000, failingSince: 1000, lastError: 'bad_status', lastStatusCode: 410 };
const after = (old, paused, now) => ({ ...old, paused, ...afterPauseChange(old, paused, now) });

describe('a disabled endpoint', () => {
  it('keeps its reason while it stays paused', () => {
    expect(after({ paused: true, disabled }, true, 6000)).toEqual({ paused: true, disabled });
  });

  it('loses its reason when it is resumed, and remembers when that was', () => {
    expect(after({ paused: true, disabled }, false, 6000)).toEqual({ paused: false, resumedAt: 6000 });
  });

  it('is not resumed before it was disabled, even by an instance whose clock is behind', () => {
    expect(after({ paused: true, disabled }, false, 4000).resumedAt).toBe(5000);
  });
});

it('does not count a change to a running endpoint as a resume', () => {
  expect(after({ paused: false, resumedAt: 1 }, false, 6000).resumedAt).toBe(1);
});
