import { type Course, endOf, finishedAt } from './courses.js';
import { SETTINGS_SPREAD_MS } from './fairness.js';
import { clock, deadline, during, type History } from './history.js';
import { CLAIM_MARGIN_MS } from './steps.js';

/** A callback that is saved just as its tenant is removed is found by the second or third search for such callbacks. */
const ENDS_WITHIN_MS = 8000;

/** No fault excuses a request, not even for a retry. One that had left before every instance knew is allowed. */
export function* removalHolds(all: Course[], history: History) {
  for (const course of all.filter(({ removedAt }) => removedAt < Infinity)) {
    const { name, tenant, removedAt, requestedAt, policy, seen, ends } = course;
    const knownAt = removedAt + SETTINGS_SPREAD_MS;
    const sent = seen.find(({ at }) => at > knownAt);
    if (sent) yield `${name} was sent at ${clock(sent.at)}, though its tenant was removed at ${clock(removedAt)}`;

    const dueAt = Math.max(knownAt, requestedAt, ...seen.map((each) => endOf(each, course))) + ENDS_WITHIN_MS;
    let latest = deadline(history, tenant, dueAt);
    // An instance that fell leaves its claim to wait out.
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
