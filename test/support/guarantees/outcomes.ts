import { isDeepStrictEqual } from 'node:util';
import { type CallbackHistory, finishedAt } from './callback-history.js';
import { hasOutwaitedRetention } from './health.js';
import { clock, deadline, during, groupBy, type History, type Seen, slackOf } from './history.js';
import { CLAIM_MARGIN_MS, mayBeForgotten } from './steps.js';

const isSuccess = ({ status = 0 }: Seen) => status >= 200 && status < 300;

export function* nothingLost(all: CallbackHistory[], { produced, outcomes }: History) {
  for (const { name, ends, steps } of all) {
    const rounds = Math.max(1, ...ends.keys(), ...steps.map(({ round }) => round));
    for (let round = 1; round <= rounds; round++)
      if (!ends.has(round)) yield `${name} has no outcome for round ${round}`;
  }

  const rejections = outcomes.filter(({ status }) => status === 'rejected');
  const published = groupBy(rejections, ({ id, reason }) => `${id} as ${reason}`);
  const meant = groupBy(
    produced.filter(({ rejected }) => rejected),
    ({ record, rejected }) => `${record.id ?? null} as ${rejected}`,
  );
  for (const what of new Set([...published.keys(), ...meant.keys()])) {
    const events = new Set(published.get(what)?.map(({ eventId }) => eventId)).size;
    const records = meant.get(what)?.length ?? 0;
    if (events !== records) yield `${events} rejections of ${String(what)}, for ${records} such records`;
  }
}

export function* oneOutcomePerRound(all: CallbackHistory[], { outcomes }: History) {
  for (const { name, ends, outcomes: own } of all) {
    for (const outcome of own) {
      const first = ends.get(outcome.round);
      if (!isDeepStrictEqual(outcome, first))
        yield `${name} has ${JSON.stringify(first)} and ${JSON.stringify(outcome)}`;
    }
  }
  for (const [eventId, same] of groupBy(outcomes, (outcome) => outcome.eventId)) {
    if (same.some(({ id, round }) => id !== same[0].id || round !== same[0].round))
      yield `${String(eventId)} names two events`;
  }
}

/**
 * Among other things, this checks that every counted attempt reached the receiver, so that none was lost to our own
 * outage.
 */
export function* outcomesAreTrue(all: CallbackHistory[], history: History) {
  for (const callback of all) {
    const { name, policy, record, commands, tenant } = callback;
    for (const [round, end] of callback.ends) {
      const says = `${name} round ${round} ended ${end.reason ?? end.status} after ${end.attempts} attempts`;
      const steps = callback.steps.filter((step) => step.round === round);
      const counted = steps.filter(({ number }) => number <= end.attempts);
      const down = during(history, 0, finishedAt(end), 'receiver').some((fault) => (fault.tenant ?? tenant) === tenant);
      if (counted.length < end.attempts && !down) yield `${says}, of which the receiver saw ${counted.length}`;

      const last = steps.find(({ number }) => number === end.attempts)?.sends ?? [];
      const grounds = {
        delivered: last.some(isSuccess),
        exhausted: end.attempts === policy.maxAttempts,
        gone: last.some(({ status }) => status === 410),
        unreachable: down,
        cancelled: commands.some(({ action }) => action === 'cancel'),
        expired: finishedAt(end) >= callback.expiresAt || hasOutwaitedRetention(callback, end, history),
        tenant_removed: finishedAt(end) + (history.skewMs ?? 0) >= callback.removedAt,
        unrouted: record.endpoint === '*',
      }[(end.reason ?? end.status) as string];
      if (!grounds) yield `${says}, with no grounds`;

      for (const { number, sends } of steps) {
        for (const seen of sends.filter((each) => !mayBeForgotten(each, callback, history))) {
          if (number > end.attempts) yield `${says}, but the receiver saw attempt ${number}`;
          const inTime = (seen.answeredAt ?? Infinity) + slackOf(history) < seen.at + policy.timeout;
          const acknowledged = isSuccess(seen) && inTime && !record.ack && !record.policy;
          if (acknowledged && (end.status !== 'delivered' || number !== end.attempts)) {
            yield `${says}, but attempt ${number} was acknowledged`;
          }
        }
      }
    }
  }
}

export function* commandsTakeEffect(all: CallbackHistory[], history: History) {
  const { skewMs = 0 } = history;
  for (const { name, tenant, commands, ends, steps, seen, policy } of all) {
    const retries = commands.filter(({ action, before }) => action === 'retry' && !before);
    if (ends.size > 1 + retries.length) yield `${name} had ${ends.size} rounds for ${retries.length} retries`;

    if (
      commands.some(({ action, before }) => action === 'cancel' && before) &&
      steps.some(({ round }) => round === 1)
    ) {
      yield `${name} was sent though its cancel came first`;
    }
    // Each command may have to wait for a claim to lapse, and the commands are applied one after another.
    let appliedBy = 0;
    let mayBeUndoneUntil = 0;
    for (const [index, { action, at, readableAt, dueAt, before }] of commands.entries()) {
      const read = Math.max(appliedBy, deadline(history, tenant, readableAt));
      appliedBy = deadline(history, tenant, read + policy.timeout + CLAIM_MARGIN_MS);
      const overtaken = at <= mayBeUndoneUntil && commands.slice(0, index + 1).some(({ racing }) => racing);
      if (action !== 'cancel') mayBeUndoneUntil = appliedBy;
      if (before || overtaken || action === 'retry') continue;
      const next = commands.slice(index + 1).find((later) => later.action !== 'cancel')?.at ?? Infinity;
      const quietUntil = Math.min(next, action === 'cancel' ? Infinity : dueAt - skewMs);
      const sent = seen.find((each) => each.at > appliedBy && each.at < quietUntil);
      if (sent) yield `${name} was sent at ${clock(sent.at)} despite the ${action} of ${clock(at)}`;
    }
  }
}
