import { describe, expect, it } from 'vitest';
import { type IssuedCommand, wasHandled } from '../../../../src/domain/commands/command-log.js';
import { applyCommand, recordCommand } from '../../../../src/domain/commands/commands.js';
import { stageOf } from '../../../../src/domain/commands/expectation.js';
import { asMatched } from '../../../../src/domain/replay/condition.js';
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
    expect(wasHandled(state, issued('cancel'))).toBe(true);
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

  const failed = afterAttempt(open, refused(410));
  const reopened = withState(failed, applyCommand(failed, issued('retry', { dedupeId: 'colleague' }), at(NOW))!);
  const callbacks = { open, delivered, failed, reopened, redelivered: afterAttempt(reopened, ACKNOWLEDGED) };

  it.each([
    ['open', 'open', true, 'applied'],
    ['open', 'delivered', true, 'too_late'],
    ['open', 'delivered', false, 'too_late'],
    ['open', 'failed', true, 'too_late'],
    ['open', 'failed', false, 'applied'],
    ['delivered', 'delivered', true, 'applied'],
    ['failed', 'reopened', true, 'too_late'],
    ['failed', 'redelivered', false, 'too_late'],
  ])('to retry what was seen %s and is now %s (exact: %s) is %s', (seen, found, exact, result) => {
    const expected = { stages: [stageOf(callbacks[seen].state)], exact };
    const state = applyCommand(callbacks[found], issued('retry', { expected }), at(NOW));
    expect(state?.commands?.at(-1)?.result ?? 'too_late').toBe(result);
  });

  it('that is too late for an open callback leaves its time and its address alone', () => {
    const waiting = afterAttempt(reopened, refused(500));
    const late = issued('retry', { url: 'https://new.example/', expected: { stages: [2], exact: true } });
    const state = applyCommand(waiting, late, at(NOW))!;
    expect([state.dueAt, state.url, state.round]).toEqual([waiting.state.dueAt, undefined, 2]);
  });

  it.each([
    [{ by: { kind: 'user', name: 'ann' } }, { kind: 'user', name: 'ann' }],
    [
      { dedupeId: 'rpl_1', matched: asMatched(failed.state) },
      { kind: 'replay', name: 'rpl_1' },
    ],
    [{ dedupeId: 'rpl_1' }, { kind: 'producer', name: 'producer' }],
  ])('is recorded with who gave it, when it was handled and the round that it started (%#)', (fields, by) => {
    const state = applyCommand(failed, issued('retry', fields), at(NOW + MINUTE));
    expect(state?.commands).toMatchObject([
      { action: 'retry', by, result: 'applied', handledAt: NOW + MINUTE, newRound: 2 },
    ]);
  });

  it('does not let a callback overtake others in its lane', () => {
    const inLine = withState(draft(), parked(draft(), 'lane', at(T0)));
    expect(applyCommand(inLine, issued('retry'), at(NOW))?.parked).toBe('lane');
    const ended = { ...delivered, accepted: { ...delivered.accepted, lane: { name: 'lane', offset: 1 } } };
    expect(applyCommand(ended, issued('retry'), at(NOW))?.parked).toBe('lane');
  });

  it('is recognised as applied by its id among the last 100, and by its timestamp before those', () => {
    const commands = Array.from({ length: 150 }, (_, n) => issued('cancel', { dedupeId: `c${n}`, at: T0 + n }));
    const state = commands.reduce((last, command) => recordCommand(last, command, 'too_late', NOW), delivered.state);
    expect(state.commands).toHaveLength(100);
    expect(state.cause).toBe(delivered.state.cause);
    expect(commands.filter((command) => !wasHandled(state, command))).toEqual([]);
    expect(wasHandled(state, issued('cancel', { dedupeId: 'new', at: T0 + 50 }))).toBe(false);
  });
});
