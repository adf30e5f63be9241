import { type CallbackHistory, finishedAt } from './callback-history.js';
import { clock, deadline, type History } from './history.js';

const OPEN = new Set(['scheduled', 'pending', 'retrying']);
/** An instance hears of a change within 2 s, and an attempt that has its route may wait for its permit and its slot. */
const MOVE_NOTICED_MS = 5000;

type Command = CallbackHistory['commands'][number];

const retriesOf = ({ commands }: CallbackHistory) =>
  commands.filter(({ action, before }) => action === 'retry' && !before);

/** The round after which a retry through the API asks for a new one, if its caller saw the callback ended. */
function endedRoundSeen({ caller }: Command, { id }: CallbackHistory): number | undefined {
  if (!caller) return undefined;
  const { round, status } = caller.saw[id];
  const wantsCopy = caller.includeDelivered || Object.values(caller.saw).every((each) => each.status === 'delivered');
  return OPEN.has(status) || (status === 'delivered' && !wantsCopy) ? undefined : round;
}

/** Each round but the first needs a retry of its own, which must have asked for just that. */
export function* roundsAreAskedFor(all: CallbackHistory[]) {
  for (const callback of all) {
    const { name, ends } = callback;
    const retries = retriesOf(callback);
    const asked = new Set(retries.map((retry) => endedRoundSeen(retry, callback)));
    const unasked = [...ends].filter(([round]) => ends.has(round + 1) && !asked.has(round));
    // A producer's retry starts a round whatever it finds. A script's does too, unless it finds a new acknowledgement.
    const byProducers = retries.filter(({ caller }) => !caller).length;
    const unconfirmed = retries.filter(({ caller }) => !caller?.isConfirmed).length;
    if (unasked.filter(([, { status }]) => status === 'delivered').length > byProducers) {
      yield `${name} was sent again after its acknowledgement, which nobody had asked for`;
    } else if (unasked.length > unconfirmed) yield `${name} had a round that nobody had confirmed`;
  }
}

export function* noRetryIsIgnored(all: CallbackHistory[], history: History) {
  for (const callback of all) {
    const { name, tenant, ends } = callback;
    const last = ends.get(Math.max(...ends.keys()));
    if (!last) continue;
    // Until an acknowledgement is saved, a retry finds its attempt in flight and is too late.
    const openUntil = last.status === 'delivered' ? deadline(history, tenant, finishedAt(last)) : finishedAt(last);
    for (const retry of retriesOf(callback)) {
      const { at, caller } = retry;
      // A confirmed retry of a fan-out may leave this callback out because another one has changed.
      if (caller?.isConfirmed && Object.keys(caller.saw).length > 1) continue;
      const isIgnored = caller
        ? endedRoundSeen(retry, callback) === last.round
        : openUntil + (history.skewMs ?? 0) < at;
      if (isIgnored) yield `${name} ignored the retry of ${clock(at)}`;
    }
  }
}

/** It judges only URLs that were given for one round. Only a simulation knows where and in which round a request went. */
export function* oneOffUrlsLapse(all: CallbackHistory[], history: History) {
  for (const callback of all) {
    const { name, tenant, record, seen } = callback;
    const { movedAt = Infinity } = history.tenants?.[tenant] ?? {};
    for (const { at, url } of retriesOf(callback)) {
      const sends = seen.filter((each) => url !== undefined && each.sentTo === url);
      if (new Set(sends.map(({ round }) => round)).size > 1) yield `${name} went to ${url} in more than one round`;
      const lapsedAt =
        record.endpoint && at < movedAt ? deadline(history, tenant, movedAt + MOVE_NOTICED_MS) : Infinity;
      if (sends.some((each) => each.at > lapsedAt)) yield `${name} went to ${url} after its endpoint had moved`;
    }
  }
}
