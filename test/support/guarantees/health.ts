import { isDeepStrictEqual } from 'node:util';
import type { HealthEvent } from '../../../src/domain/destination/health-event.js';
import { type CallbackHistory, endOf, finishedAt, isFor } from './callback-history.js';
import { clock, deadline, during, type Fault, groupBy, type History, slackOf } from './history.js';

/** Instances exchange a destination's health, and the leader reviews it, each once a second. */
const NOTICED_WITHIN_MS = 5000;
/** How much of an interruption can pass before the leader knows that nothing is being sent. */
const UNNOTICED_MS = 8000;
/** A paused backlog is looked at once a minute. */
const EXPIRED_WITHIN_MS = 65_000;

/** In the simulation, each endpoint has a host of its own. */
const destinationOf = ({ tenant, host }: HealthEvent) => `${tenant} ${host}`;
const disablementsOf = (history: History) => during(history, 0, Infinity, 'pause').filter(({ disabled }) => disabled);
const distinct = (events: HealthEvent[]) => [...groupBy(events, (it) => it.eventId).values()].map(([first]) => first);

/** The requests that the event's destination has had, in the order of their ends. */
function exchangesOf(all: CallbackHistory[], { tenant, host }: HealthEvent) {
  return all
    .filter((it) => it.tenant === tenant)
    .flatMap((callback) =>
      callback.seen
        .filter((seen) => seen.host === host)
        .map((seen) => {
          const end = endOf(seen, callback);
          return { ...seen, end, isAcknowledged: seen.status === 200 && end < seen.at + callback.policy.timeout };
        }),
    )
    .sort((a, b) => a.end - b.end);
}

/** An instance that crashes, stalls or stops may take with it what it has only just learnt of a destination. */
function mayBeUnheard({ at, end }: { at: number; end: number }, history: History) {
  return (
    during(history, at, end + NOTICED_WITHIN_MS + slackOf(history), 'crash', 'stall', 'restart', 'mongodb').length > 0
  );
}

export function* announcedOnce(all: CallbackHistory[], history: History) {
  const { events = [] } = history.health ?? {};
  for (const same of groupBy(events, ({ eventId }) => eventId).values()) {
    if (same.some((it) => !isDeepStrictEqual(it, same[0]))) yield `${same[0].eventId} names different events`;
  }

  for (const [name, own] of groupBy(distinct(events), destinationOf)) {
    const changes = own.filter(({ type }) => type !== 'endpoint.disabled');
    for (const [index, { type, at }] of changes.entries()) {
      if (type !== (index % 2 ? 'destination.recovered' : 'destination.failing'))
        yield `${String(name)}: ${type} at ${at} is out of turn`;
    }
    const last = changes.at(-1);
    const later = last ? exchangesOf(all, last).filter(({ at }) => at > Date.parse(last.at) + slackOf(history)) : [];
    if (last?.type === 'destination.failing' && later.some((it) => it.isAcknowledged && !mayBeUnheard(it, history))) {
      yield `${String(name)} recovered, and that was not announced`;
    }
  }

  const announced = distinct(events).filter(({ type }) => type === 'endpoint.disabled');
  const disablements = disablementsOf(history);
  if (announced.length !== disablements.length)
    yield `${announced.length} events for ${disablements.length} disablements`;
}

/** A fault of ours, or a pause, rightly puts a notice off, so this checks only the runs that have none. */
export function* failingIsAnnounced(all: CallbackHistory[], history: History) {
  if (!history.health || history.skewMs || history.faults?.some(({ kind }) => kind !== 'receiver')) return;
  const { limits, events } = history.health;
  for (const { tenant, from, to } of during(history, 0, Infinity, 'receiver')) {
    const callbacks = all.filter((it) => it.tenant === tenant && it.endpoint);
    for (const [endpoint, own] of groupBy(callbacks, (it) => it.endpoint)) {
      const failures = own.flatMap(({ seen }) => seen).filter(({ at }) => at >= from && at < to);
      const times = failures.map(({ at }) => at).sort((a, b) => a - b);
      // With fewer requests the simulation suspends the background jobs in between, which counts as our downtime.
      const isSteady = times.every((at, index) => index === 0 || at - times[index - 1] <= 7000);
      const lastedMs = (times.at(-1) ?? 0) - (times[0] ?? 0) - 3 * NOTICED_WITHIN_MS - slackOf(history);
      if (!isSteady || lastedMs < limits.failingAfter) continue;
      if (!events.some((it) => it.tenant === tenant && it.endpoint === endpoint))
        yield `${tenant} ${String(endpoint)} failed unannounced`;
      if (lastedMs > limits.disableAfter) yield `${tenant} ${String(endpoint)} was not disabled`;
    }
  }
}

/** For how much of a span of time none of these faults held. */
function timeOutside(faults: Fault[], from: number, to: number) {
  let [freeMs, until] = [0, from];
  for (const fault of faults.toSorted((a, b) => a.from - b.from)) {
    freeMs += Math.max(0, Math.min(fault.from + UNNOTICED_MS, fault.to, to) - until);
    until = Math.max(until, Math.min(fault.to, to));
  }
  return freeMs + to - until;
}

/** An event has its grounds in the requests that the receiver had, and neither our downtime nor a pause adds to them. */
export function* onlyTheirFailuresCount(all: CallbackHistory[], history: History) {
  if (!history.health) return;
  const { limits, events } = history.health;
  const slack = slackOf(history) + (history.skewMs ?? 0);
  for (const event of distinct(events)) {
    const { type, tenant, endpoint } = event;
    const at = Date.parse(event.at);
    const says = `${type} for ${destinationOf(event)} at ${clock(at)}`;
    const exchanges = exchangesOf(all, event).filter((it) => it.at <= at + slack);
    if (type === 'destination.recovered') {
      const since = Date.parse(event.failingSince) - slack;
      const mayBeLate = (end: number) => during(history, end, since, 'stall').length > 0;
      if (!exchanges.some(({ status, end }) => status === 200 && (end >= since || mayBeLate(end))))
        yield `${says} follows no acknowledgement`;
      continue;
    }

    const concerns = (it: Fault) => (it.tenant ?? tenant) === tenant && (it.endpoint ?? endpoint) === endpoint;
    const pauses = during(history, 0, at, 'pause').filter(concerns);
    const resumedAt = Math.max(0, ...pauses.filter((it) => it.tenant && it.to < at - slack).map(({ to }) => to));
    const acknowledgedAt = exchanges.findLast(
      (it) => it.isAcknowledged && it.end < at - NOTICED_WITHIN_MS - slack && !mayBeUnheard(it, history),
    )?.end;
    const failures = exchanges.filter(({ end }) => end >= (acknowledgedAt ?? 0) - slack);

    if (disablementsOf(history).some(({ disabled }) => disabled!.reason === 'gone' && disabled!.at === at)) {
      const count = failures.filter(({ status, end }) => status === 410 && end >= resumedAt - slack).length;
      if (type === 'endpoint.disabled' && count < 10) yield `${says} follows only ${count} answers of 410`;
      if (type === 'endpoint.disabled') continue;
    }
    const ours = (history.faults ?? []).filter(
      ({ kind, isTotal }) => isTotal || kind === 'kafka' || kind === 'mongodb',
    );
    const from = Math.min(at, Math.max(failures[0]?.at ?? at, resumedAt));
    const failedMs = timeOutside([...ours, ...pauses], from, at);
    const neededMs = type === 'endpoint.disabled' ? limits.disableAfter : limits.failingAfter;
    if (failedMs + slack < neededMs) yield `${says} follows only ${failedMs} ms of failing while callbackd was sending`;
  }
}

/** Whether the callback's endpoint had been disabled for the retention when it ended, and the callback was as old. */
export function hasOutwaitedRetention(callback: CallbackHistory, end: Record<string, any>, history: History) {
  const { retention = Infinity } = history.health?.limits ?? {};
  const slack = slackOf(history) + (history.skewMs ?? 0);
  return disablementsOf(history).some(
    (it) =>
      isFor(callback, it) && finishedAt(end) + slack >= Math.max(it.disabled!.at, callback.requestedAt) + retention,
  );
}

export function* disabledCallbacksExpire(all: CallbackHistory[], history: History) {
  const { retention = Infinity } = history.health?.limits ?? {};
  const ours = { ...history, faults: history.faults?.filter(({ kind }) => kind !== 'pause' && kind !== 'receiver') };
  for (const disablement of disablementsOf(history)) {
    // These have had no attempt, and so were parked from the moment of their request.
    const parked = all.filter(
      (it) =>
        isFor(it, disablement) &&
        it.requestedAt > disablement.from + NOTICED_WITHIN_MS &&
        it.commands.length === 0 &&
        !it.record.orderingKey &&
        (it.seen[0]?.at ?? Infinity) > disablement.to,
    );
    for (const { name, tenant, dueAt, requestedAt, ends } of parked) {
      const parkedAt = deadline(ours, tenant, Math.max(dueAt, requestedAt));
      const latest = deadline(ours, tenant, parkedAt + retention + EXPIRED_WITHIN_MS);
      if (latest < disablement.to && finishedAt(ends.get(1)!) > latest)
        yield `${name} was still open at ${clock(latest)}`;
    }
  }
}
