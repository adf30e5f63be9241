import { type CallbackHistory, endOf, finishedAt } from './callback-history.js';
import { SETTINGS_SPREAD_MS } from './fairness.js';
import { clock, deadline, during, type History } from './history.js';
import { CLAIM_MARGIN_MS } from './steps.js';

/** A callback that is saved just as its tenant is removed is found by the second or third search for such callbacks. */
const ENDS_WITHIN_MS = 8000;

/**
 * Nothing is sent after a removal, whatever the fault and even for a retry, except a request that left before every
 * instance knew.
 */
export function* removalHolds(all: CallbackHistory[], history: History) {
  for (const callback of all.filter(({ removedAt }) => removedAt < Infinity)) {
    const { name, tenant, removedAt, requestedAt, policy, seen, ends } = callback;
    const knownAt = removedAt + SETTINGS_SPREAD_MS;
    const sent = seen.find(({ at }) => at > knownAt);
    if (sent) yield `${name} was sent at ${clock(sent.at)}, though its tenant was removed at ${clock(removedAt)}`;

    const dueAt = Math.max(knownAt, requestedAt, ...seen.map((each) => endOf(each, callback))) + ENDS_WITHIN_MS;
    let latest = deadline(history, tenant, dueAt);
    // An instance that crashed or stalled leaves a claim that has to lapse first.
    const claimMs = policy.timeout + CLAIM_MARGIN_MS;
    for (const { from } of during(history, removedAt - claimMs, Infinity, 'crash', 'stall', 'mongodb')) {
      if (from <= latest) latest = Math.max(latest, deadline(history, tenant, from + claimMs));
    }
    const end = ends.get(1);
    if (end && finishedAt(end) > latest) {
      yield `${name} stayed open until ${clock(finishedAt(end))}, though its tenant was removed at ${clock(removedAt)}`;
    }
  }
}
