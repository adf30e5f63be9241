import { courses } from './promises/courses.js';
import { breakerHolds, lanesKeepOrder, limitsHold, offsetsMove, pausesHold } from './promises/fairness.js';
import type { History } from './promises/history.js';
import { commandsComeFirst, expiryIsPunctual, onlySeenOutagesCount, paceIsLearned } from './promises/incidents.js';
import { commandsTakeEffect, nothingLost, oneOutcomeARound, outcomesAreTrue } from './promises/outcomes.js';
import { removalHolds } from './promises/removal.js';
import { bytesArrive, noStepTwice, nothingEarly, nothingLate, reconcilerRests } from './promises/steps.js';

export type { Fault, History, Produced, Seen } from './promises/history.js';

const PROMISES = {
  'nothing is lost': nothingLost,
  'a round has one outcome': oneOutcomeARound,
  'an outcome tells what happened': outcomesAreTrue,
  'a command takes effect once': commandsTakeEffect,
  'a command that is in time comes first': commandsComeFirst,
  'only an outage that was seen counts': onlySeenOutagesCount,
  'a callback ends when it expires': expiryIsPunctual,
  "an overloaded receiver's pace is learned": paceIsLearned,
  "a removed tenant's callbacks end unsent": removalHolds,
  'nothing is early, or after its end': nothingEarly,
  'nothing is late': nothingLate,
  'no step is sent twice': noStepTwice,
  "the receiver gets the producer's bytes": bytesArrive,
  'a lane goes in order': lanesKeepOrder,
  'rates and concurrency hold': limitsHold,
  'a pause holds': pausesHold,
  'a dead receiver gets only probes': breakerHolds,
  'nothing holds an offset': offsetsMove,
  'the reconciler rests': reconcilerRests,
};
const SHOWN = 10;

/** Each breach as "promise: what happened". */
export function breaches(history: History): string[] {
  const all = courses(history);
  return Object.entries(PROMISES).flatMap(([name, check]) =>
    [...check(all, history)].map((what) => `${name}: ${what}`),
  );
}

/** Judges a run that has come to rest, simulated or real. Returns how many requests were repeats that a fault excuses. */
export function expectPromises(history: History): { callbacks: number; attempts: number; repeats: number } {
  if (history.produced.length === 0) throw new Error('The history is empty, so it proves nothing.');
  const found = breaches(history);
  if (found.length > 0) throw new Error([`${found.length} breaches:`, ...found.slice(0, SHOWN)].join('\n  '));
  const all = courses(history);
  const attempts = all.reduce((sum, { steps }) => sum + steps.length, 0);
  return { callbacks: all.length, attempts, repeats: all.reduce((sum, { seen }) => sum + seen.length, 0) - attempts };
}
