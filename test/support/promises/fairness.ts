import { type Course, endOf, finishedAt } from './courses.js';
import { clock, deadline, during, groupBy, type History, slackOf } from './history.js';
import { mayBeForgotten } from './steps.js';

const RATE_TOLERANCE = 1.3;
const LEAST_USE_OF_RATE = 0.9;
/** A command may wait for a few attempts, each up to the longest time-out. */
const LONGEST_RECORD_MS = 180_000;
export const SETTINGS_SPREAD_MS = 2000;
const BREAKER = { opensAfter: 10, probeEveryMs: 1000, overlapAfterMs: 10_000, forgottenAfterMs: 120_000 };

/** Each request with its course and its end, in the order of arrival. */
function exchanges(all: Course[]) {
  return all
    .flatMap((course) => course.seen.map((seen) => ({ ...seen, course, end: endOf(seen, course) })))
    .sort((a, b) => a.at - b.at);
}

export function* lanesKeepOrder(all: Course[], history: History) {
  const { skewMs = 0 } = history;
  const ordered = all.filter(({ record }) => record.orderingKey !== undefined);
  for (const lane of groupBy(ordered, ({ tenant, record }) => `${tenant}/${record.orderingKey}`).values()) {
    let before: Course[] = [];
    for (const course of lane) {
      const at = course.seen[0]?.at ?? Infinity;
      const open = before.find(
        ({ ends, record }) => record !== course.record && finishedAt(ends.get(1)!) > at + skewMs,
      );
      if (open) yield `${course.name} began at ${clock(at)}, before ${open.name} had ended`;
      if (course.ends.has(1)) before = [...before.slice(-50), course];
    }

    // A round keeps its turn from its first attempt to its end.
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

export function* limitsHold(all: Course[], history: History) {
  for (const [tenant, { ratePerSecond, concurrency }] of Object.entries(history.tenants ?? {})) {
    const sent = exchanges(all.filter((course) => course.tenant === tenant));
    const most = Math.ceil((ratePerSecond ?? Infinity) * RATE_TOLERANCE) + Number((ratePerSecond ?? 0) < 10);
    const crowded = sent.find(({ at }, index) => at - (sent[index - most]?.at ?? -Infinity) < 1000);
    if (crowded) yield `${tenant} got over ${most} requests in the second before ${clock(crowded.at)}`;

    // A command can leave a time unused that had been set aside for its callback.
    const unusedTimes = all.flatMap((course) => (course.tenant === tenant ? course.commands : [])).length;
    const waiting = all.filter(
      ({ record, seen }) => record.tenant === tenant && !record.orderingKey && seen.length > 0,
    );
    for (const { name, dueAt, requestedAt, commands, seen } of ratePerSecond && !history.faults?.length
      ? waiting
      : []) {
      const sentBefore = sent.filter(({ at }) => at <= seen[0].at).length + unusedTimes;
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

export function* pausesHold(all: Course[], history: History) {
  for (const { tenant, from, to } of during(history, 0, Infinity, 'pause')) {
    // What was admitted before the pause still goes, however long its claim takes.
    let known = from + SETTINGS_SPREAD_MS + slackOf(history);
    for (const fault of during(history, from - slackOf(history), to, 'stall', 'mongodb').sort(
      (a, b) => a.from - b.from,
    )) {
      if (fault.from <= known) known = Math.max(known, fault.to + SETTINGS_SPREAD_MS + slackOf(history));
    }
    for (const { name, seen } of all.filter((course) => course.tenant === tenant)) {
      for (const { at } of seen) if (at > known && at < to) yield `${name} was sent at ${clock(at)}`;
    }
  }
}

/** Each instance sends probes of its own, so this needs to know the sender. */
export function* breakerHolds(all: Course[], history: History) {
  const known = exchanges(all).filter(({ instance }) => instance);
  for (const sent of groupBy(known, ({ instance, destination }) => `${instance} ${destination}`).values()) {
    const byEnd = sent.toSorted((a, b) => a.end - b.end);
    let ended = 0;
    let run = 0;
    let answeredAt = 0;
    let openedAt = Infinity;
    for (const [index, each] of sent.entries()) {
      for (; byEnd[ended]?.end <= each.at && byEnd[ended] !== each; ended++) {
        const { status = 503, at, end, course } = byEnd[ended];
        const foundNobody = status >= 502 && status <= 504 && !mayBeForgotten(byEnd[ended], course, history);
        if (!foundNobody) answeredAt = Math.max(answeredAt, at);
        run = foundNobody ? run + Number(at >= answeredAt) : 0;
        openedAt = run < BREAKER.opensAfter ? Infinity : Math.min(openedAt, end);
      }
      const last = sent[index - 1];
      // It may then have to read the destination's health again, and sends meanwhile.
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

/** Not a slow receiver, a stuck lane or a pause either. */
export function* offsetsMove(_all: Course[], history: History) {
  const ours = { ...history, faults: history.faults?.filter(({ tenant }) => !tenant) };
  for (const { from, to } of history.handled ?? []) {
    const isSlow =
      to - from > LONGEST_RECORD_MS &&
      to > deadline(ours, '', deadline(ours, '', from + LONGEST_RECORD_MS) + LONGEST_RECORD_MS);
    if (isSlow) yield `a record was unfinished from ${clock(from)} to ${clock(to)}`;
  }
}
