import { type CallbackHistory, endOf, finishedAt, isFor } from './callback-history.js';
import { clock, deadline, during, groupBy, type History, slackOf } from './history.js';
import { mayBeForgotten } from './steps.js';

const RATE_TOLERANCE = 1.3;
const LEAST_USE_OF_RATE = 0.9;
/** A command may wait for a few attempts, each up to the longest time-out. */
const LONGEST_RECORD_MS = 180_000;
export const SETTINGS_SPREAD_MS = 2000;
const BREAKER = { opensAfter: 10, probeEveryMs: 1000, overlapAfterMs: 10_000, forgottenAfterMs: 120_000 };

/** Returns each request with its callback and its end time, in the order of arrival. */
function exchanges(all: CallbackHistory[]) {
  return all
    .flatMap((callback) => callback.seen.map((seen) => ({ ...seen, callback, end: endOf(seen, callback) })))
    .sort((a, b) => a.at - b.at);
}

export function* lanesKeepOrder(all: CallbackHistory[], history: History) {
  const { skewMs = 0 } = history;
  const ordered = all.filter(({ record }) => record.orderingKey !== undefined);
  for (const lane of groupBy(ordered, ({ tenant, record }) => `${tenant}/${record.orderingKey}`).values()) {
    let before: CallbackHistory[] = [];
    for (const callback of lane) {
      const at = callback.seen[0]?.at ?? Infinity;
      const open = before.find(
        ({ ends, record }) => record !== callback.record && finishedAt(ends.get(1)!) > at + skewMs,
      );
      if (open) yield `${callback.name} began at ${clock(at)}, before ${open.name} had ended`;
      if (callback.ends.has(1)) before = [...before.slice(-50), callback];
    }

    // A round keeps the lane's turn from its first attempt to its end.
    const turns = lane
      .flatMap(({ name, steps, ends }) =>
        steps
          .filter(({ number, round }) => number === 1 && ends.has(round))
          .map(({ round, sends }) => ({ name, from: sends[0].at, to: finishedAt(ends.get(round)!) })),
      )
      .sort((a, b) => a.from - b.from);
    for (const [index, { name, from }] of turns.entries()) {
      const last = turns[index - 1];
      if (last && last.to > from + skewMs) yield `${name} began at ${clock(from)}, in the turn of ${last.name}`;
    }
  }
}

export function* limitsHold(all: CallbackHistory[], history: History) {
  for (const [tenant, { ratePerSecond, concurrency }] of Object.entries(history.tenants ?? {})) {
    const sent = exchanges(all.filter((callback) => callback.tenant === tenant));
    const max = Math.ceil((ratePerSecond ?? Infinity) * RATE_TOLERANCE) + Number((ratePerSecond ?? 0) < 10);
    const crowded = sent.find(({ at }, index) => at - (sent[index - max]?.at ?? -Infinity) < 1000);
    if (crowded) yield `${tenant} got over ${max} requests in the second before ${clock(crowded.at)}`;

    // A command can leave a rate slot unused that had been booked for its callback.
    const unusedSlots = all.flatMap((callback) => (callback.tenant === tenant ? callback.commands : [])).length;
    const waiting = all.filter(
      ({ record, seen }) => record.tenant === tenant && !record.orderingKey && seen.length > 0,
    );
    for (const { name, dueAt, requestedAt, commands, seen } of ratePerSecond && !history.faults?.length
      ? waiting
      : []) {
      const sentBefore = sent.filter(({ at }) => at <= seen[0].at).length + unusedSlots;
      const latest =
        Math.max(dueAt, requestedAt) +
        (1000 * (sentBefore + 1)) / (ratePerSecond! * LEAST_USE_OF_RATE) +
        1000 +
        slackOf(history);
      if (commands.length === 0 && seen[0].at > latest)
        yield `${name} waited until ${clock(seen[0].at)} while its rate went unused`;
    }

    for (const [instance, own] of groupBy(concurrency ? sent : [], (each) => each.instance)) {
      const allowed = concurrency! * (instance ? 1 : (history.instances ?? 1));
      let open: typeof own = [];
      for (const each of own.filter(({ answeredAt }) => instance || answeredAt)) {
        open = [...open.filter(({ end }) => end > each.at), each];
        if (open.length > allowed) yield `${tenant} had ${open.length} requests in flight at ${clock(each.at)}`;
      }
    }
  }
}

export function* pausesHold(all: CallbackHistory[], history: History) {
  for (const { tenant, endpoint, from, to } of during(history, 0, Infinity, 'pause')) {
    // An attempt that was admitted before the pause is still sent, however long its claim takes.
    let known = from + SETTINGS_SPREAD_MS + slackOf(history);
    for (const fault of during(history, from - slackOf(history), to, 'stall', 'mongodb').sort(
      (a, b) => a.from - b.from,
    )) {
      if (fault.from <= known) known = Math.max(known, fault.to + SETTINGS_SPREAD_MS + slackOf(history));
    }
    for (const { name, seen } of all.filter((callback) => isFor(callback, { tenant, endpoint }))) {
      for (const { at } of seen) if (at > known && at < to) yield `${name} was sent at ${clock(at)}`;
    }
  }
}

/** Each instance sends its own probes, so this checks only requests whose sender is known. */
export function* breakerHolds(all: CallbackHistory[], history: History) {
  const known = exchanges(all).filter(({ instance }) => instance);
  for (const sent of groupBy(known, ({ instance, destination }) => `${instance} ${destination}`).values()) {
    const byEnd = sent.toSorted((a, b) => a.end - b.end);
    let ended = 0;
    let run = 0;
    let answeredAt = 0;
    let openedAt = Infinity;
    for (const [index, each] of sent.entries()) {
      for (; byEnd[ended]?.end <= each.at && byEnd[ended] !== each; ended++) {
        const { status = 503, at, end, callback } = byEnd[ended];
        const foundNobody = status >= 502 && status <= 504 && !mayBeForgotten(byEnd[ended], callback, history);
        if (!foundNobody) answeredAt = Math.max(answeredAt, at);
        run = foundNobody ? run + Number(at >= answeredAt) : 0;
        openedAt = run < BREAKER.opensAfter ? Infinity : Math.min(openedAt, end);
      }
      const last = sent[index - 1];
      // After a long gap the instance may have to load the destination's health again, and it sends meanwhile.
      if (last && each.at - last.end > BREAKER.forgottenAfterMs) [run, openedAt] = [0, Infinity];
      const settled = last?.at > openedAt + slackOf(history);
      if (!settled || during(history, last.at - slackOf(history), each.at, 'stall', 'mongodb').length > 0) continue;
      // A reply to any instance closes the breaker for all.
      const wasAnswered = ({ destination, status = 503, end }: (typeof known)[number]) =>
        destination === each.destination &&
        (status < 502 || status > 504) &&
        end >= openedAt - slackOf(history) &&
        end <= each.at;
      const isTooSoon =
        each.at < Math.max(Math.min(last.end, last.at + BREAKER.overlapAfterMs), last.at + BREAKER.probeEveryMs);
      if (isTooSoon && !known.some(wasAnswered)) {
        yield `${each.destination} got requests at ${clock(last.at)} and ${clock(each.at)}`;
      }
    }
  }
}

/** No record holds up its partition's offset for long. A slow receiver, a stuck lane or a pause is no excuse. */
export function* offsetsMove(_all: CallbackHistory[], history: History) {
  const ours = { ...history, faults: history.faults?.filter(({ kind, tenant }) => !tenant && kind !== 'pause') };
  for (const { from, to } of history.handled ?? []) {
    const isSlow =
      to - from > LONGEST_RECORD_MS &&
      to > deadline(ours, '', deadline(ours, '', from + LONGEST_RECORD_MS) + LONGEST_RECORD_MS);
    if (isSlow) yield `a record was unfinished from ${clock(from)} to ${clock(to)}`;
  }
}
