import { describe, expect, it } from 'vitest';
import type { AcceptedCallback } from '../../../../src/domain/callback/callback.js';
import { claimed } from '../../../../src/domain/callback/lifecycle.js';
import { savePriority } from '../../../../src/domain/callback/priority.js';
import { ACKNOWLEDGED, at, draft, withState, refused, T0, afterAttempt, ROUTE } from '../drafts.js';

const priority = ({ accepted, state }: AcceptedCallback, now = T0) => savePriority(accepted, state, now);

describe('a save', () => {
  it('can wait if the callback has ended', () => {
    expect(priority(afterAttempt(draft(), ACKNOWLEDGED))).toBe('low');
  });

  it('can wait until the next attempt is a second away', () => {
    const failed = afterAttempt(draft(), refused(500));
    expect(priority(failed, failed.state.dueAt! - 1001)).toBe('low');
    expect(priority(failed, failed.state.dueAt! - 1000)).toBe('normal');
  });

  it('has normal priority if it is a claim', () => {
    expect(priority(withState(draft(), claimed(draft(), ROUTE, at(T0))))).toBe('normal');
  });

  it('has high priority in a lane, where the next callback waits for it', () => {
    const { accepted, state } = afterAttempt(draft(), ACKNOWLEDGED);
    expect(savePriority({ ...accepted, lane: { name: 'order-1', offset: 0 } }, state, T0)).toBe('high');
  });
});
