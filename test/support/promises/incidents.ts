import { type Course, endOf, finishedAt, type Step } from './courses.js';
import { clock, deadline, during, type History, slackOf } from './history.js';
import { CLAIM_MARGIN_MS, stepAfter, stepBefore } from './steps.js';

const COMMAND_LEAD_MS = 2000;
/** Probes are at most 10 s apart, and one may leave 3 s late. A longer gap is time in which nobody was looking. */
const LONGEST_WATCHED_GAP_MS = 13_000;
const EXPIRES_WITHIN_MS = 3000;
const MOST_REFUSED_SHARE = 0.25;
/** What an instance can have in flight before it hears the first refusal. */
const FIRST_REFUSALS = 64;

type Command = Course['commands'][number];

/** The earliest that a step can have been due, if `command` and those after it had not come. */
function earliestDue(course: Course, step: Step, command: Command, leadMs: number) {
  const { record, commands } = course;
  const before = stepBefore(course, step)?.sends[0];
  const moves = commands.slice(0, commands.indexOf(command)).filter(({ action }) => action !== 'cancel');
  if (before) return Math.min(before.at + stepAfter(course, step.number - 1), ...moves.map(({ dueAt }) => dueAt));
  if (step.round > 1 || step.number > 1 || (record.deliverAt ?? record.delay) === undefined) return -Infinity;
  return moves.reduce(
    (dueAt, move) => (move.at + leadMs <= dueAt ? move.dueAt : Math.min(dueAt, move.dueAt)),
    course.dueAt,
  );
}

/** No fault is an excuse: not downtime, a backlog, an open transaction or a partition with no owner. */
export function* commandsComeFirst(all: Course[], { skewMs = 0 }: History) {
  const leadMs = COMMAND_LEAD_MS + skewMs;
  for (const course of all) {
    for (const [index, command] of course.commands.entries()) {
      const { action, at, racing, before } = command;
      if (action === 'retry' || before) continue;
      // A later command can undo it, and so can an earlier one that came by the other topic.
      const undoes = (other: Command, place: number) =>
        (other.action === 'retry' || (other.action === 'reschedule' && action === 'reschedule')) &&
        (place > index || other.racing !== racing);
      const holdsUntil = Math.min(
        action === 'cancel' ? Infinity : command.dueAt - skewMs,
        ...course.commands.filter(undoes).map((other) => other.at),
      );
      for (const step of course.steps) {
        const sentAt = step.sends[0].at;
        const mayBeMoved = course.commands.some(
          (it) => it.action !== 'cancel' && it.racing !== racing && it.at <= sentAt,
        );
        if (sentAt < holdsUntil && !mayBeMoved && at + leadMs <= earliestDue(course, step, command, leadMs)) {
          yield `${course.name} was sent at ${clock(sentAt)}, though its ${action} was on Kafka at ${clock(at)}`;
        }
      }
    }
  }
}

/** It goes by the requests that the receiver had, and not by what callbackd says that it saw. */
export function* onlySeenOutagesCount(all: Course[], history: History) {
  for (const course of all) {
    const { name, tenant, policy, ends } = course;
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
      for (let attempt = 1; attempt < policy.maxAttempts; attempt++) ladderMs += stepAfter(course, attempt);
      if (seenMs + slackOf(history) < ladderMs) {
        yield `${name} ended as unreachable after ${seenMs} ms of seen outage, of the ${ladderMs} ms of its ladder`;
      }
    }
  }
}

/** A pause, an ordering key, a limit and a dead receiver are no excuse. */
export function* expiryIsPunctual(all: Course[], history: History) {
  const ours = { ...history, faults: history.faults?.filter(({ kind }) => kind !== 'pause' && kind !== 'receiver') };
  for (const course of all.filter(({ expiresAt, ends }) => expiresAt < Infinity && ends.has(1))) {
    const { name, tenant, expiresAt, requestedAt, policy, steps } = course;
    const inFlight = steps
      .filter(({ round }) => round === 1)
      .flatMap(({ sends }) => sends.map((it) => endOf(it, course)));
    // One that waits in memory for room is parked first.
    const dueAt = Math.max(expiresAt, requestedAt, ...inFlight) + EXPIRES_WITHIN_MS + slackOf(history);
    let latest = deadline(ours, tenant, dueAt);
    const claimMs = policy.timeout + CLAIM_MARGIN_MS;
    for (const { from } of during(ours, expiresAt - claimMs, Infinity, 'crash', 'stall', 'mongodb')) {
      if (from <= latest) latest = Math.max(latest, deadline(ours, tenant, from + claimMs));
    }
    const endedAt = finishedAt(course.ends.get(1)!);
    if (endedAt > latest) yield `${name} expired at ${clock(expiresAt)} and ended at ${clock(endedAt)}`;
  }
}

/** Every fault can make an instance start learning again, so this judges the runs that have none. */
export function* paceIsLearned(all: Course[], history: History) {
  if (history.faults?.some(({ tenant }) => !tenant)) return;
  for (const [tenant, { takesPerSecond }] of Object.entries(history.tenants ?? {})) {
    if (!takesPerSecond) continue;
    const seen = all.flatMap((course) => (course.tenant === tenant ? course.seen : []));
    const refused = seen.filter(({ status }) => status === 429).length;
    const allowed = MOST_REFUSED_SHARE * (seen.length - refused) + FIRST_REFUSALS * (history.instances ?? 1);
    if (refused > allowed) yield `${tenant} refused ${refused} of ${seen.length} requests`;
  }
}
