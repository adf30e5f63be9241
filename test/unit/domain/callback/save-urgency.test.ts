import { describe, expect, it } from 'vitest';
import type { AcceptedCallback } from '../../../../src/domain/callback/callback.js';
import { claimed } from '../../../../src/domain/callback/lifecycle.js';
import { saveCanWait } from '../../../../src/domain/callback/save-urgency.js';
import { ACKNOWLEDGED, at, draft, withState, refused, T0, afterAttempt, ROUTE } from '../drafts.js';

const canWait = ({ accepted, state }: AcceptedCallback, now = T0) => saveCanWait(accepted, state, now);

describe('a save', () => {
  it('can wait if the callback has ended', () => {
    expect(canWait(afterAttempt(draft(), ACKNOWLEDGED))).toBe(true);
  });

  it('can wait until the next attempt is a second away', () => {
    const failed = afterAttempt(draft(), refused(500));
    expect(canWait(failed, failed.state.dueAt! - 1001)).toBe(true);
    expect(canWait(failed, failed.state.dueAt! - 1000)).toBe(false);
  });

  it("can't wait if it is a claim", () => {
    expect(canWait(withState(draft(), claimed(draft(), ROUTE, at(T0))))).toBe(false);
  });

  it("can't wait in a lane, where the next callback depends on it", () => {
    const { accepted, state } = afterAttempt(draft(), ACKNOWLEDGED);
    expect(saveCanWait({ ...accepted, lane: { name: 'order-1', offset: 0 } }, state, T0)).toBe(false);
  });
});
