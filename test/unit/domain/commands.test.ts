import { describe, expect, it } from 'vitest';
import { applyCommand, type IssuedCommand, recordCommand, wasApplied } from '../../../src/domain/callback/commands.js';
import { HOUR, MINUTE, SECOND } from '../../../src/domain/text/duration.js';
import { parked } from '../../../src/domain/callback/lifecycle.js';
import { ACKNOWLEDGED, at, draft, having, refused, T0, tried } from './drafts.js';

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
  const open = tried(draft(), refused(500));
  const delivered = tried(open, ACKNOWLEDGED);

  it('cancels an open callback', () => {
    const state = applyCommand(open, issued('cancel'), at(NOW))!;
    expect(state).toMatchObject({ status: 'cancelled', finishedAt: NOW, dueAt: undefined, attempts: 1 });
    expect(wasApplied(state, issued('cancel'))).toBe(true);
  });

  it.each(['cancel', 'reschedule'] as const)('to %s changes nothing in an ended callback', (action) => {
    expect(applyCommand(delivered, issued(action, { delay: HOUR }), at(NOW))).toBeUndefined();
  });

  it("reschedules from the command's own time, however late it is read", () => {
    const state = applyCommand(open, issued('reschedule', { delay: HOUR }), at(NOW + MINUTE));
    expect(state).toMatchObject({ status: 'retrying', dueAt: NOW + HOUR, round: 1, attempts: 1 });
  });

  it('retries an open callback now, on the same step', () => {
    expect(applyCommand(open, issued('retry'), at(NOW))).toMatchObject({ dueAt: NOW, round: 1, attempts: 1 });
  });

  it('retries an ended callback from the foot of its ladder', () => {
    const again = having(delivered, applyCommand(delivered, issued('retry'), at(T0 + HOUR))!);
    expect(again.state).toMatchObject({ status: 'pending', round: 2, attempts: 0, finishedAt: undefined });
    expect(tried(again, refused(500)).state).toMatchObject({ dueAt: T0 + HOUR + 5 * SECOND, totalAttempts: 3 });
  });

  it('does not let a callback overtake in its lane', () => {
    const inLine = having(draft(), parked(draft(), 'lane', at(T0)));
    expect(applyCommand(inLine, issued('retry'), at(NOW))?.parked).toBe('lane');
    const ended = { ...delivered, accepted: { ...delivered.accepted, lane: { name: 'lane', offset: 1 } } };
    expect(applyCommand(ended, issued('retry'), at(NOW))?.parked).toBe('lane');
  });

  it('is remembered, by its id among the last 100 and by its time before that', () => {
    const commands = Array.from({ length: 150 }, (_, n) => issued('cancel', { dedupeId: `c${n}`, at: T0 + n }));
    const state = commands.reduce(recordCommand, delivered.state);
    expect(state.commands).toHaveLength(100);
    expect(state.cause).toBe(delivered.state.cause);
    expect(commands.filter((command) => !wasApplied(state, command))).toEqual([]);
    expect(wasApplied(state, issued('cancel', { dedupeId: 'new', at: T0 + 50 }))).toBe(false);
  });
});
