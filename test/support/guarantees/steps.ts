import { type CallbackHistory, endOf, finishedAt, type Step } from './callback-history.js';
import { clock, deadline, during, groupBy, type Fault, type History, type Seen, slackOf } from './history.js';

export const CLAIM_MARGIN_MS = 10_000;

const LONG_STALL_MS = 30_000;

const named = ({ name }: CallbackHistory, { round, number }: Step) => `${name} round ${round} attempt ${number}`;
export const stepAfter = ({ policy: { ladder } }: CallbackHistory, number: number) =>
  ladder[Math.min(number, ladder.length) - 1];
export const stepBefore = ({ steps }: CallbackHistory, { round, number }: Step) =>
  steps.find((step) => step.round === round && step.number === number - 1);

/** Whether a fault caught this request in flight, so that its result may never have been saved. */
export function mayBeForgotten(seen: Seen, callback: CallbackHistory, history: History): boolean {
  const slack = slackOf(history);
  const claimEnd = seen.at + callback.policy.timeout + CLAIM_MARGIN_MS;
  const outages = during(history, seen.at - CLAIM_MARGIN_MS, claimEnd, 'stall', 'mongodb');
  const outageMs = outages.reduce((sum, { from, to }) => sum + to - from, 0);
  if (outages.length > 0 && outageMs + slack >= CLAIM_MARGIN_MS) return true;
  // If the time-out passes during a stall, the attempt is not counted against the receiver.
  if (during(history, seen.at, seen.at + callback.policy.timeout, 'stall').length > 0) return true;
  const savedBy = endOf(seen, callback) + outageMs + slack;
  return during(history, 0, savedBy, 'crash').some(({ from }) => from >= seen.at - slack);
}

/** Returns when the sender learnt how a request had ended, which a stall can delay. */
function heardAt(seen: Seen, callback: CallbackHistory, history: History) {
  const stalls = during(history, seen.at, Infinity, 'stall').sort((a, b) => a.from - b.from);
  return stalls.reduce((at, { from, to }) => (from <= at ? Math.max(at, to) : at), endOf(seen, callback));
}

export function* noStepTwice(all: CallbackHistory[], history: History) {
  for (const callback of all) {
    for (const step of callback.steps) {
      if (step.sends.slice(0, -1).every((seen) => mayBeForgotten(seen, callback, history))) continue;
      yield `${named(callback, step)} was sent at ${step.sends.map(({ at }) => clock(at)).join(' and ')}`;
    }
  }
}

export function* nothingEarly(all: CallbackHistory[], history: History) {
  const { skewMs = 0 } = history;
  for (const callback of all) {
    const moves = callback.commands.filter(({ action, before }) => action !== 'cancel' && !before);
    for (const step of callback.steps) {
      const [{ at }] = step.sends;
      const before = stepBefore(callback, step)?.sends;
      // With no reply, the attempt may have ended at any time.
      const ended = before && Math.min(...before.map((seen) => (seen.answeredAt ? endOf(seen, callback) : seen.at)));
      const sendingMs = before?.some((seen) => endOf(seen, callback) !== seen.answeredAt) ? slackOf(history) : 0;
      const first = step.round === 1 && step.number === 1 ? callback.dueAt : step.number === 1 ? Infinity : 0;
      const dueAt = ended ? Math.max(before[0].at, ended - sendingMs) + stepAfter(callback, step.number - 1) : first;
      if (at + skewMs < dueAt) {
        // Each retry or reschedule command excuses one early attempt.
        const move = moves.findIndex((command) => command.at <= at && command.dueAt <= at + skewMs);
        if (move >= 0) moves.splice(move, 1);
        else yield `${named(callback, step)} began at ${clock(at)}, ${dueAt - at} ms early`;
      }

      const end = callback.ends.get(step.round);
      for (const seen of step.sends) {
        // A request that had begun may reach the receiver only after its sender's stall has ended.
        if (during(history, seen.at - slackOf(history), seen.at, 'stall').length > 0 && !seen.instance) continue;
        const onItsWay = seen.instance ? skewMs : slackOf(history);
        if (seen.at > callback.expiresAt + onItsWay) yield `${named(callback, step)} began after it had expired`;
        if (end && seen.at > finishedAt(end) + (seen.answeredAt ? skewMs : onItsWay)) {
          yield `${named(callback, step)} began at ${clock(seen.at)}, after its end at ${clock(finishedAt(end))}`;
        }
      }
    }
  }
}

/**
 * No attempt is late, whatever other receivers do. Callbacks that wait by design, for a limit or a command, are left
 * out.
 */
export function* nothingLate(all: CallbackHistory[], history: History) {
  const laneOf = ({ name, tenant, record }: CallbackHistory) =>
    record.orderingKey ? `${tenant} ${record.orderingKey}` : name;
  const lanes = groupBy(all, laneOf);
  for (const callback of all) {
    const { tenant, policy } = callback;
    const { ratePerSecond, concurrency, takesPerSecond } = history.tenants?.[tenant] ?? {};
    const lane = lanes.get(laneOf(callback)) ?? [callback];
    if (ratePerSecond || concurrency || takesPerSecond || lane.some(({ commands }) => commands.length > 0)) continue;
    for (const step of callback.steps) {
      const before = stepBefore(callback, step)?.sends.at(-1);
      if (!before && step.number > 1) continue;
      const [{ at }] = step.sends;
      const turnsBefore = lane
        .flatMap(({ ends }) => [...ends.values()].map(finishedAt))
        .filter((end) => end <= at + (history.skewMs ?? 0));
      const dueAt = before
        ? heardAt(before, callback, history) + stepAfter(callback, step.number - 1) * (1 + policy.jitter)
        : Math.max(callback.dueAt, callback.requestedAt, ...turnsBefore);
      // A fault that delayed the previous attempt's save delays this attempt too.
      const savedBy = before ? deadline(history, tenant, endOf(before, callback)) : 0;
      // Passing a lane's turn takes twice as many calls again as an attempt does.
      const turnMs = callback.record.orderingKey && !before ? 2 * slackOf(history) : 0;
      let latest = Math.max(deadline(history, tenant, dueAt + turnMs), savedBy);
      // An instance that failed after a claim, or before a slow attempt's stand-in, leaves a claim that has to lapse
      // first. In a lane, that may be the claim of the previous callback.
      const claims = before ? [callback] : lane;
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
        yield `${named(callback, step)} was due at ${clock(dueAt)} and began ${Math.round(at - dueAt)} ms later`;
    }
  }
}

export function* bytesArrive(all: CallbackHistory[], { received }: History) {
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

export function* noNeedlessReconciling(all: CallbackHistory[], history: History) {
  const { reconciled = 0 } = history;
  const had = (kind: Fault['kind']) => during(history, 0, Infinity, kind);
  // The reconciler may rightly replace a ticket that a stalled instance has not published yet, or that a crashed one
  // has not while its record is behind a backlog.
  const stalledMs = had('stall').reduce((sum, { from, to }) => sum + to - from, 0);
  // It may also pass on a lane's turn after a crash, if the stand-in is due only at the end of a long claim.
  const hasLongClaim = all.some(({ record, policy }) => record.orderingKey && policy.timeout >= LONG_STALL_MS);
  const owed = stalledMs >= LONG_STALL_MS || (had('crash').length > 0 && (had('backlog').length > 0 || hasLongClaim));
  if (reconciled > 0 && !owed && had('lost-tickets').length === 0)
    yield `it issued ${reconciled} tickets though none was lost`;
}
