import { describe, expect, it } from 'vitest';
import {
  applyCommand,
  type IssuedCommand,
  recordCommand,
  wasApplied,
} from '../../../../src/domain/callback/commands.js';
import { HOUR, MINUTE, SECOND } from '../../../../src/domain/text/duration.js';
import { parked } from '../../../../src/domain/callback/lifecycle.js';
import { ACKNOWLEDGED, at, draft, withState, refused, T0, afterAttempt } from '../drafts.js';

const NOW = T0 + SECOND;
const issued = (action: IssuedCommand['action'], more: Partial<IssuedCommand> = {}): IssuedCommand => ({
  action,
  tenant: 'shop',
  id: 'pay-1',
  dedupeId: action,
  at: NOW,
  ...more,
});

describe('a command', () => {
  const open = afterAttempt(draft(), refused(500));
  const delivered = afterAttempt(open, ACKNOWLEDGED);

  it('to cancel ends an open callback', () => {
    const state = applyCommand(open, issued('cancel'), at(NOW))!;
    expect(state).toMatchObject({ status: 'cancelled', finishedAt: NOW, dueAt: undefined, attempts: 1 });
    expect(wasApplied(state, issued('cancel'))).toBe(true);
  });

  it.each(['cancel', 'reschedule'] as const)('to %s changes nothing in an ended callback', (action) => {
    expect(applyCommand(delivered, issued(action, { delay: HOUR }), at(NOW))).toBeUndefined();
  });

  it("to reschedule counts from the command's own timestamp, however late it is read", () => {
    const state = applyCommand(open, issued('reschedule', { delay: HOUR }), at(NOW + MINUTE));
    expect(state).toMatchObject({ status: 'retrying', dueAt: NOW + HOUR, round: 1, attempts: 1 });
  });

  it('to retry makes an open callback due now, on the same step', () => {
    expect(applyCommand(open, issued('retry'), at(NOW))).toMatchObject({ dueAt: NOW, round: 1, attempts: 1 });
  });

  it('to retry starts an ended callback again from the first step of its ladder', () => {
    const again = withState(delivered, applyCommand(delivered, issued('retry'), at(T0 + HOUR))!);
    expect(again.state).toMatchObject({ status: 'pending', round: 2, attempts: 0, finishedAt: undefined });
    expect(afterAttempt(again, refused(500)).state).toMatchObject({ dueAt: T0 + HOUR + 5 * SECOND, totalAttempts: 3 });
  });

  it('does not let a callback overtake others in its lane', () => {
    const inLine = withState(draft(), parked(draft(), 'lane', at(T0)));
    expect(applyCommand(inLine, issued('retry'), at(NOW))?.parked).toBe('lane');
    const ended = { ...delivered, accepted: { ...delivered.accepted, lane: { name: 'lane', offset: 1 } } };
    expect(applyCommand(ended, issued('retry'), at(NOW))?.parked).toBe('lane');
  });

  it('is recognised as applied by its id among the last 100, and by its timestamp before those', () => {
    const commands = Array.from({ length: 150 }, (_, n) => issued('cancel', { dedupeId: `c${n}`, at: T0 + n }));
    const state = commands.reduce(recordCommand, delivered.state);
    expect(state.commands).toHaveLength(100);
    expect(state.cause).toBe(delivered.state.cause);
    expect(commands.filter((command) => !wasApplied(state, command))).toEqual([]);
    expect(wasApplied(state, issued('cancel', { dedupeId: 'new', at: T0 + 50 }))).toBe(false);
  });
});
