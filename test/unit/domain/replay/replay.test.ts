import { describe, expect, it } from 'vitest';
import type { AcceptedCallback } from '../../../../src/domain/callback/callback.js';
import { applyCommand } from '../../../../src/domain/commands/commands.js';
import { HOUR, SECOND } from '../../../../src/domain/text/duration.js';
import { waiting } from '../../../../src/domain/callback/lifecycle.js';
import { readJson } from '../../../../src/contract/read.js';
import { asMatched } from '../../../../src/domain/replay/condition.js';
import { replayCommand } from '../../../../src/domain/replay/replay.js';
import { ACKNOWLEDGED, at, draft, withState, refused, T0, afterAttempt } from '../drafts.js';

const NOW = T0 + SECOND;
const [OURS, OTHER] = ['a', 'b'].map((digit) => `rpl_${digit.repeat(24)}`);
const rewriteUrl = { from: 'https://shop.example/', to: 'https://shop.example/v2/' };

const applying = (callback: AcceptedCallback, command) =>
  applyCommand(callback, { ...command, dedupeId: command.commandId ?? 'by hand', at: NOW }, at(NOW));
const after = (callback: AcceptedCallback, command) => withState(callback, applying(callback, command)!);

/**
 * Returns the command of a replay that matched the callback in the state `then`, and now finds it in the state `now`.
 */
function commandFor(then: AcceptedCallback, now = then, more = {}) {
  const replay = { id: OURS, filter: { status: [then.state.status] }, ...more };
  return replayCommand(replay, { key: then.key, ...asMatched(then.state) }, now, NOW);
}

const retrying = afterAttempt(draft(), refused(500));
const failed = afterAttempt(draft(), refused(410));
const delivered = afterAttempt(retrying, ACKNOWLEDGED);
const cancelled = after(retrying, { action: 'cancel' });
const later = draft({ delay: HOUR });
const scheduled = withState(later, waiting(later, T0 + HOUR, at(T0)));
const byOther = (callback: AcceptedCallback) => after(callback, commandFor(callback, callback, { id: OTHER }));

describe('a replay', () => {
  it.each([failed, delivered, cancelled])('starts a new round of a callback that matched as $state.status', (it) => {
    expect(applying(it, commandFor(it))).toMatchObject({ status: 'pending', round: 2, dueAt: NOW });
  });

  it('makes the next attempt of a retrying callback now', () => {
    expect(applying(retrying, commandFor(retrying))).toMatchObject({ status: 'retrying', round: 1, dueAt: NOW });
  });

  it.each([delivered, cancelled, retrying])('skips a $state.status callback if no status was named', (it) => {
    expect(commandFor(it, it, { filter: {} })).toBe('changed');
  });

  it('gives a scheduled callback a new address, and never an earlier time', () => {
    expect(commandFor(scheduled)).toBe('changed');
    const state = applying(scheduled, commandFor(scheduled, scheduled, { rewriteUrl }));
    expect(state).toMatchObject({ status: 'scheduled', dueAt: T0 + HOUR, url: rewriteUrl.to });
  });

  const changes: [string, AcceptedCallback, AcceptedCallback][] = [
    ['delivered', retrying, delivered],
    ['cancelled', retrying, cancelled],
    ['retried by hand', failed, after(failed, { action: 'retry' })],
    ['sent by another replay and has failed again', failed, afterAttempt(byOther(failed), refused(410))],
    ['sent by another replay in the same round', retrying, afterAttempt(byOther(retrying), refused(500))],
  ];
  describe.each([{}, { rewriteUrl }])('with %j', (options) => {
    it.each(changes)(
      'leaves alone a callback that was %s, whether before or after the replay queued its command',
      (change, then, now) => {
        expect(commandFor(then, now, options)).toBe(change.includes('another replay') ? 'other_replay' : 'changed');
        const { status, round, dueAt, url } = now.state;
        const state = applying(now, commandFor(then, then, options)) ?? now.state;
        expect([state.status, state.round, state.dueAt, state.url]).toEqual([status, round, dueAt, url]);
      },
    );
  });

  it('does not change the time of a callback that was postponed after the command was queued, but gives it a new ticket', () => {
    const putOff = after(draft(), { action: 'reschedule', delay: HOUR });
    expect(applying(putOff, commandFor(draft()))).toMatchObject({
      status: 'scheduled',
      dueAt: NOW + HOUR,
      version: putOff.state.version + 1,
    });
  });

  it('makes no further attempt if one was made since the match, unless the replay has a new address', () => {
    const pending = byOther(failed);
    const failedAgain = afterAttempt(pending, refused(410));
    expect(applying(failedAgain, commandFor(pending))).toBeUndefined();
    expect(applying(failedAgain, commandFor(pending, pending, { rewriteUrl }))).toMatchObject({ round: 3 });
  });

  it('repeats what another replay sent before the match only if that replay had ended by then', () => {
    const again = afterAttempt(byOther(failed), refused(410));
    expect(commandFor(again, again, { overlaps: [OTHER] })).toBe('other_replay');
    expect(applying(again, commandFor(again, again, { overlaps: [] }))).toMatchObject({ round: 3 });
  });

  it('skips a callback that is erased or past its expiresAt', () => {
    expect(commandFor(failed, withState(failed, { ...failed.state, erased: true }))).toBe('erased');
    expect(commandFor(afterAttempt(draft({ expiresAt: NOW }), refused(410)))).toBe('expired');
  });

  it('works with a member that version 0.1.0 stored', () => {
    const command = replayCommand({ id: OURS, filter: {} }, { key: 'key', round: 1, status: 'failed' }, failed, NOW);
    expect(applying(failed, command)).toMatchObject({ round: 2 });
  });

  it("has its `matched` condition read only from the API's own topic", () => {
    const command = commandFor(byOther(failed))!;
    const read = (internal: boolean) => readJson(Buffer.from(JSON.stringify(command)), { defaultId: String, internal });
    expect(read(true)).toEqual({ kind: 'command', command });
    expect(read(false)).toEqual({ kind: 'command', command: { ...command, matched: undefined } });
  });
});
