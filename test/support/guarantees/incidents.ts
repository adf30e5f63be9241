import { type CallbackHistory, endOf, finishedAt, type Step } from './callback-history.js';
import { clock, deadline, during, type History, slackOf } from './history.js';
import { CLAIM_MARGIN_MS, stepAfter, stepBefore } from './steps.js';

const COMMAND_LEAD_MS = 2000;
/** Probes are at most 10 s apart, and one may be 3 s late. A longer gap is time in which callbackd was not probing. */
const LONGEST_WATCHED_GAP_MS = 13_000;
const EXPIRES_WITHIN_MS = 3000;
const MAX_REFUSED_SHARE = 0.25;
/** How many requests an instance can have in flight before it hears the first refusal. */
const FIRST_REFUSALS = 64;

type Command = CallbackHistory['commands'][number];

/** Returns the earliest time at which a step could have been due without `command` and the commands after it. */
function earliestDue(callback: CallbackHistory, step: Step, command: Command, leadMs: number) {
  const { record, commands } = callback;
  const before = stepBefore(callback, step)?.sends[0];
  const moves = commands.slice(0, commands.indexOf(command)).filter(({ action }) => action !== 'cancel');
  if (before) return Math.min(before.at + stepAfter(callback, step.number - 1), ...moves.map(({ dueAt }) => dueAt));
  if (step.round > 1 || step.number > 1 || (record.deliverAt ?? record.delay) === undefined) return -Infinity;
  return moves.reduce(
    (dueAt, move) => (move.at + leadMs <= dueAt ? move.dueAt : Math.min(dueAt, move.dueAt)),
    callback.dueAt,
  );
}

/**
 * A command that was on Kafka in time is applied before the attempt. No fault is an excuse: not downtime, a backlog, an
 * open transaction or a partition with no owner.
 */
export function* commandsComeFirst(all: CallbackHistory[], { skewMs = 0 }: History) {
  const leadMs = COMMAND_LEAD_MS + skewMs;
  for (const callback of all) {
    for (const [index, command] of callback.commands.entries()) {
      const { action, at, racing, before } = command;
      if (action === 'retry' || before) continue;
      // A later command can undo this one, and so can an earlier one that came through the other topic.
      const undoes = (other: Command, position: number) =>
        (other.action === 'retry' || (other.action === 'reschedule' && action === 'reschedule')) &&
        (position > index || other.racing !== racing);
      const holdsUntil = Math.min(
        action === 'cancel' ? Infinity : command.dueAt - skewMs,
        ...callback.commands.filter(undoes).map((other) => other.at),
      );
      for (const step of callback.steps) {
        const sentAt = step.sends[0].at;
        const mayBeMoved = callback.commands.some(
          (it) => it.action !== 'cancel' && it.racing !== racing && it.at <= sentAt,
        );
        if (sentAt < holdsUntil && !mayBeMoved && at + leadMs <= earliestDue(callback, step, command, leadMs)) {
          yield `${callback.name} was sent at ${clock(sentAt)}, though its ${action} was on Kafka at ${clock(at)}`;
        }
      }
    }
  }
}

/**
 * A callback ends as `unreachable` only after an outage as long as its ladder. The outage is measured by the requests
 * that the receiver had, and not by what callbackd says that it saw.
 */
export function* onlySeenOutagesCount(all: CallbackHistory[], history: History) {
  for (const callback of all) {
    const { name, tenant, policy, ends } = callback;
    for (const end of [...ends.values()].filter(({ reason }) => reason === 'unreachable')) {
      const failures = all
        .filter((other) => other.tenant === tenant)
        .flatMap((other) => other.seen.map((seen) => ({ ...seen, end: endOf(seen, other) })))
        .filter(({ status = 503, at }) => [429, 502, 503, 504].includes(status) && at <= finishedAt(end))
        .sort((a, b) => a.at - b.at);
      let [seenMs, until] = [0, 0];
      for (const failure of failures) {
        const from = failure.at - until <= LONGEST_WATCHED_GAP_MS + slackOf(history) ? until : failure.at;
        until = Math.max(until, failure.end);
        if (until + slackOf(history) > Date.parse(end.dueAt)) seenMs += Math.max(0, until - from);
      }
      let ladderMs = 0;
      for (let attempt = 1; attempt < policy.maxAttempts; attempt++) ladderMs += stepAfter(callback, attempt);
      if (seenMs + slackOf(history) < ladderMs) {
        yield `${name} ended as unreachable after ${seenMs} ms of seen outage, of the ${ladderMs} ms of its ladder`;
      }
    }
  }
}

/** A callback ends soon after its `expiresAt`. A pause, an ordering key, a limit or a dead receiver is no excuse. */
export function* expiryIsPunctual(all: CallbackHistory[], history: History) {
  const ours = { ...history, faults: history.faults?.filter(({ kind }) => kind !== 'pause' && kind !== 'receiver') };
  for (const callback of all.filter(({ expiresAt, ends }) => expiresAt < Infinity && ends.has(1))) {
    const { name, tenant, expiresAt, requestedAt, policy, steps } = callback;
    const inFlight = steps
      .filter(({ round }) => round === 1)
      .flatMap(({ sends }) => sends.map((it) => endOf(it, callback)));
    // A callback that waits in memory for room is parked first, which takes a moment.
    const dueAt = Math.max(expiresAt, requestedAt, ...inFlight) + EXPIRES_WITHIN_MS + slackOf(history);
    let latest = deadline(ours, tenant, dueAt);
    const claimMs = policy.timeout + CLAIM_MARGIN_MS;
    for (const { from } of during(ours, expiresAt - claimMs, Infinity, 'crash', 'stall', 'mongodb')) {
      if (from <= latest) latest = Math.max(latest, deadline(ours, tenant, from + claimMs));
    }
    const endedAt = finishedAt(callback.ends.get(1)!);
    if (endedAt > latest) yield `${name} expired at ${clock(expiresAt)} and ended at ${clock(endedAt)}`;
  }
}

/** Any fault can make an instance start learning the pace again, so this checks only the runs that have none. */
export function* paceIsLearned(all: CallbackHistory[], history: History) {
  if (history.faults?.some(({ tenant }) => !tenant)) return;
  for (const [tenant, { takesPerSecond }] of Object.entries(history.tenants ?? {})) {
    if (!takesPerSecond) continue;
    const seen = all.flatMap((callback) => (callback.tenant === tenant ? callback.seen : []));
    const refused = seen.filter(({ status }) => status === 429).length;
    const allowed = MAX_REFUSED_SHARE * (seen.length - refused) + FIRST_REFUSALS * (history.instances ?? 1);
    if (refused > allowed) yield `${tenant} refused ${refused} of ${seen.length} requests`;
  }
}
