import { type AcceptedCallback, isOpen, isParent } from '../../domain/callback/callback.js';
import { rescheduledTo } from '../../domain/commands/command-log.js';
import { type Expectation, expectationAt, expectationOf, isAsExpected } from '../../domain/commands/expectation.js';
import type { Command } from '../../domain/callback/input.js';
import { isExpired } from '../../domain/callback/lifecycle.js';
import type { Directory } from '../../domain/ports.js';
import type { CallbackFamily } from '../../mongo/callbacks/history.js';
import { effectiveState, membersOf, stagesIn } from './fan-out-state.js';
import { iso } from '../../api/fields.js';
import { Refusal } from './refusal.js';

// A worker has nobody to answer, so it does what it can with any command. The API has a caller, and these rules refuse
// a command that would not do what that caller wants.

/** A caller that means "now" may name a time this far back, because its clock differs or its call was slow. */
const PAST_TOLERANCE_MS = 10_000;

export interface Circumstances {
  now: number;
  retentionMs: number;
  directory: Pick<Directory, 'route' | 'isTenantRemoved'>;
}

export interface RetryOptions {
  ifStage?: string | null;
  includeDelivered?: boolean | null;
}

/** Throws unless the cancel or the reschedule can take effect. */
export function checkChange(family: CallbackFamily, command: Command, now: number): void {
  if (!isOpen(effectiveState(family))) throw tooLate(family, command);
  if (command.action !== 'reschedule') return;

  const dueAt = rescheduledTo(command, now);
  const field = command.deliverAt === undefined ? 'delay' : 'deliverAt';
  const { expiresAt = Infinity } = family.callback.accepted.request;
  if (dueAt < now - PAST_TOLERANCE_MS) {
    throw new Refusal('in_the_past', `${iso(dueAt)} has passed; write a later time, or retry to send it now`, field);
  }
  if (dueAt >= expiresAt) {
    const detail = `${iso(dueAt)} is not before its expiresAt, ${iso(expiresAt)}, so it would never be sent; write an earlier time, or cancel it`;
    throw new Refusal('after_expiry', detail, field);
  }
}

/** Decides which callbacks a retry is for, and what it expects of each. Throws if it could send none of them. */
export function planRetry(
  family: CallbackFamily,
  command: Command,
  { ifStage, includeDelivered }: RetryOptions,
  circumstances: Circumstances,
): Expectation {
  if (isParent(family.callback.state) && command.url !== undefined) {
    throw new Refusal(
      'url_for_fan_out',
      'A fan-out has an address for each endpoint; give `url` to one of its callbacks',
    );
  }
  const members = membersOf(family);
  const confirmed = ifStage ? stagesIn(ifStage) : undefined;
  if (confirmed && confirmed.length !== members.length) throw changed();
  const states = members.map((member) => member?.state);
  const expected = expectationOf(states, { confirmed, includeDelivered: includeDelivered ?? false });

  let refusal: Refusal | undefined;
  const stages = expected.stages.map((stage, index) => {
    const member = members[index];
    if (stage === null || !member) return stage;
    const isUnchanged = isAsExpected(expectationAt(expected, index), member.state);
    const own = whyNoRetry(member, circumstances) ?? (isUnchanged ? undefined : tooLate(family, command));
    refusal ??= own;
    return own ? null : stage;
  });
  if (refusal && stages.every((stage) => stage === null)) throw refusal;
  return { ...expected, stages };
}

/** Says what has happened to the callback ahead of the command. */
export function tooLate(family: CallbackFamily, { action }: Command): Refusal {
  const state = effectiveState(family);
  const { status } = state;
  if (action === 'retry' && status === 'delivered') {
    return new Refusal('already_delivered', 'It has been delivered meanwhile, so it was not sent again');
  }
  if (action === 'retry' || isOpen(state)) return changed();
  const code = status === 'delivered' || status === 'cancelled' ? (`already_${status}` as const) : 'already_ended';
  const advice = action === 'cancel' ? '' : '; retry it to start a new round';
  return new Refusal(code, `It has already ended as ${status}, so it is too late to ${action} it${advice}`);
}

function changed(): Refusal {
  return new Refusal('changed', 'A round of it has ended or begun meanwhile, so nothing was done; read it again');
}

function whyNoRetry(callback: AcceptedCallback, { now, retentionMs, directory }: Circumstances): Refusal | undefined {
  const { accepted, state } = callback;
  const advice = 'send a new request, with a new id';
  if (directory.isTenantRemoved(accepted)) {
    return new Refusal('tenant_removed', `Its tenant has been removed since it was requested; ${advice}`);
  }
  if (state.erased) return new Refusal('erased', `It has been erased, so there is nothing to send; ${advice}`);
  if (state.endpoints) return new Refusal('unrouted', `No endpoint subscribed to it when it came; ${advice}`);
  if (isExpired(accepted, now)) {
    const expiresAt = iso(accepted.request.expiresAt!);
    return new Refusal('expired', `No attempt may start after its expiresAt, ${expiresAt}; ${advice}`);
  }
  if (now - (state.finishedAt ?? now) >= retentionMs) {
    return new Refusal('past_retention', `It has outlived the retention; ${advice}`);
  }
  if (!directory.route(accepted.request)) {
    return new Refusal('endpoint_removed', 'Its endpoint has been removed; register that again first');
  }
  return undefined;
}
