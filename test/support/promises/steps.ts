import { type Course, endOf, finishedAt, type Step } from './courses.js';
import { clock, deadline, during, groupBy, type Fault, type History, type Seen, slackOf } from './history.js';

export const CLAIM_MARGIN_MS = 10_000;

const LONG_STALL_MS = 30_000;

const named = ({ name }: Course, { round, number }: Step) => `${name} round ${round} attempt ${number}`;
export const stepAfter = ({ policy: { ladder } }: Course, number: number) =>
  ladder[Math.min(number, ladder.length) - 1];
export const stepBefore = ({ steps }: Course, { round, number }: Step) =>
  steps.find((step) => step.round === round && step.number === number - 1);

/** Whether a fault caught this request in flight, so that its result may never have been saved. */
export function mayBeForgotten(seen: Seen, course: Course, history: History): boolean {
  const slack = slackOf(history);
  const claimEnd = seen.at + course.policy.timeout + CLAIM_MARGIN_MS;
  const away = during(history, seen.at - CLAIM_MARGIN_MS, claimEnd, 'stall', 'mongodb');
  const awayMs = away.reduce((sum, { from, to }) => sum + to - from, 0);
  if (away.length > 0 && awayMs + slack >= CLAIM_MARGIN_MS) return true;
  // A time-out that falls in a stall is not held against the receiver.
  if (during(history, seen.at, seen.at + course.policy.timeout, 'stall').length > 0) return true;
  const savedBy = endOf(seen, course) + awayMs + slack;
  return during(history, 0, savedBy, 'crash').some(({ from }) => from >= seen.at - slack);
}

/** When its sender learnt how a request had ended. */
function heardAt(seen: Seen, course: Course, history: History) {
  const stalls = during(history, seen.at, Infinity, 'stall').sort((a, b) => a.from - b.from);
  return stalls.reduce((at, { from, to }) => (from <= at ? Math.max(at, to) : at), endOf(seen, course));
}

export function* noStepTwice(all: Course[], history: History) {
  for (const course of all) {
    for (const step of course.steps) {
      if (step.sends.slice(0, -1).every((seen) => mayBeForgotten(seen, course, history))) continue;
      yield `${named(course, step)} was sent at ${step.sends.map(({ at }) => clock(at)).join(' and ')}`;
    }
  }
}

export function* nothingEarly(all: Course[], history: History) {
  const { skewMs = 0 } = history;
  for (const course of all) {
    const moves = course.commands.filter(({ action, before }) => action !== 'cancel' && !before);
    for (const step of course.steps) {
      const [{ at }] = step.sends;
      const before = stepBefore(course, step)?.sends;
      // With no reply, the attempt may have ended at any time.
      const ended = before && Math.min(...before.map((seen) => (seen.answeredAt ? endOf(seen, course) : seen.at)));
      const sendingMs = before?.some((seen) => endOf(seen, course) !== seen.answeredAt) ? slackOf(history) : 0;
      const first = step.round === 1 && step.number === 1 ? course.dueAt : step.number === 1 ? Infinity : 0;
      const dueAt = ended ? Math.max(before[0].at, ended - sendingMs) + stepAfter(course, step.number - 1) : first;
      if (at + skewMs < dueAt) {
        // A command brings one attempt forward.
        const move = moves.findIndex((command) => command.at <= at && command.dueAt <= at + skewMs);
        if (move >= 0) moves.splice(move, 1);
        else yield `${named(course, step)} began at ${clock(at)}, ${dueAt - at} ms early`;
      }

      const end = course.ends.get(step.round);
      for (const seen of step.sends) {
        // What had begun may reach the receiver only once its sender moves again.
        if (during(history, seen.at - slackOf(history), seen.at, 'stall').length > 0 && !seen.instance) continue;
        const onItsWay = seen.instance ? skewMs : slackOf(history);
        if (seen.at > course.expiresAt + onItsWay) yield `${named(course, step)} began after it had expired`;
        if (end && seen.at > finishedAt(end) + (seen.answeredAt ? skewMs : onItsWay)) {
          yield `${named(course, step)} began at ${clock(seen.at)}, after its end at ${clock(finishedAt(end))}`;
        }
      }
    }
  }
}

/** Whatever other receivers do. It leaves out what waits by design: a limit, and what a command moved. */
export function* nothingLate(all: Course[], history: History) {
  const laneOf = ({ name, tenant, record }: Course) => (record.orderingKey ? `${tenant} ${record.orderingKey}` : name);
  const lanes = groupBy(all, laneOf);
  for (const course of all) {
    const { tenant, policy } = course;
    const { ratePerSecond, concurrency, takesPerSecond } = history.tenants?.[tenant] ?? {};
    const lane = lanes.get(laneOf(course)) ?? [course];
    if (ratePerSecond || concurrency || takesPerSecond || lane.some(({ commands }) => commands.length > 0)) continue;
    for (const step of course.steps) {
      const before = stepBefore(course, step)?.sends.at(-1);
      if (!before && step.number > 1) continue;
      const [{ at }] = step.sends;
      const turnsBefore = lane
        .flatMap(({ ends }) => [...ends.values()].map(finishedAt))
        .filter((end) => end <= at + (history.skewMs ?? 0));
      const dueAt = before
        ? heardAt(before, course, history) + stepAfter(course, step.number - 1) * (1 + policy.jitter)
        : Math.max(course.dueAt, course.requestedAt, ...turnsBefore);
      // A fault that held up the save before holds up the step with it.
      const savedBy = before ? deadline(history, tenant, endOf(before, course)) : 0;
      // Passing a lane's turn takes twice as many calls again.
      const turnMs = course.record.orderingKey && !before ? 2 * slackOf(history) : 0;
      let latest = Math.max(deadline(history, tenant, dueAt + turnMs), savedBy);
      // An instance that fell after a claim, or before a slow attempt's ticket, leaves that claim to wait out.
      // In a lane, that may be the claim of the callback before.
      const claims = before ? [course] : lane;
      const claimMs = Math.max(...claims.map((each) => each.policy.timeout)) + CLAIM_MARGIN_MS;
      for (const { from } of during(
        history,
        (before?.at ?? dueAt) - slackOf(history),
        Infinity,
        'crash',
        'stall',
        'mongodb',
      ).sort((a, b) => a.from - b.from)) {
        if (from <= latest) latest = Math.max(latest, deadline(history, tenant, from + claimMs));
      }
      if (at > latest)
        yield `${named(course, step)} was due at ${clock(dueAt)} and began ${Math.round(at - dueAt)} ms later`;
    }
  }
}

export function* bytesArrive(all: Course[], { received }: History) {
  for (const { name, record, seen } of all) {
    if (record.body === undefined) continue;
    const body = typeof record.body === 'string' ? record.body : JSON.stringify(record.body);
    for (const { text } of seen) if (text !== body) yield `${name} arrived as ${JSON.stringify(text.slice(0, 80))}`;
  }
  const known = new Set<unknown>(all.map(({ webhookId }) => webhookId));
  for (const { headers, at } of received) {
    if (!known.has(headers['webhook-id'])) yield `nobody asked for the request of ${clock(at)}`;
  }
}

export function* reconcilerRests(all: Course[], history: History) {
  const { reconciled = 0 } = history;
  const had = (kind: Fault['kind']) => during(history, 0, Infinity, kind);
  // A ticket that a stalled instance owes, or a crashed one whose record is behind a backlog, is as good as lost.
  const stalledMs = had('stall').reduce((sum, { from, to }) => sum + to - from, 0);
  // So is a lane's turn that a crashed one owes, when its stand-in is due only at the end of a long claim.
  const hasLongClaim = all.some(({ record, policy }) => record.orderingKey && policy.timeout >= LONG_STALL_MS);
  const owed = stalledMs >= LONG_STALL_MS || (had('crash').length > 0 && (had('backlog').length > 0 || hasLongClaim));
  if (reconciled > 0 && !owed && had('lost-tickets').length === 0)
    yield `it issued ${reconciled} tickets though none was lost`;
}
