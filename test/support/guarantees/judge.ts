import { callbackHistories } from './callback-history.js';
import { breakerHolds, lanesKeepOrder, limitsHold, offsetsMove, pausesHold } from './fairness.js';
import { announcedOnce, disabledCallbacksExpire, failingIsAnnounced, onlyTheirFailuresCount } from './health.js';
import type { History } from './history.js';
import { commandsComeFirst, expiryIsPunctual, onlySeenOutagesCount, paceIsLearned } from './incidents.js';
import { commandsTakeEffect, nothingLost, oneOutcomePerRound, outcomesAreTrue } from './outcomes.js';
import { removalHolds } from './removal.js';
import { noRetryIsIgnored, oneOffUrlsLapse, roundsAreAskedFor } from './retries.js';
import { bytesArrive, noStepTwice, nothingEarly, nothingLate, noNeedlessReconciling } from './steps.js';

export type { Fault, History, Produced, Seen } from './history.js';

const GUARANTEES = {
  'nothing is lost': nothingLost,
  'a round has one outcome': oneOutcomePerRound,
  'an outcome tells what happened': outcomesAreTrue,
  'a command takes effect once': commandsTakeEffect,
  'no retry is ignored': noRetryIsIgnored,
  'a new round was asked for': roundsAreAskedFor,
  'a URL for one round lapses': oneOffUrlsLapse,
  'a command that is in time comes first': commandsComeFirst,
  'only an outage that was seen counts': onlySeenOutagesCount,
  'a callback ends when it expires': expiryIsPunctual,
  'a change of health is announced once': announcedOnce,
  'a lasting failure is announced': failingIsAnnounced,
  "only the merchant's own failures count": onlyTheirFailuresCount,
  "a disabled endpoint's callbacks end with the retention": disabledCallbacksExpire,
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
  'the reconciler issues no needless ticket': noNeedlessReconciling,
};
const MAX_SHOWN = 10;

/** Describes each violation as "guarantee: what happened". */
export function violations(history: History): string[] {
  const all = callbackHistories(history);
  return Object.entries(GUARANTEES).flatMap(([name, check]) =>
    [...check(all, history)].map((what) => `${name}: ${what}`),
  );
}

/**
 * Checks the guarantees on a finished run, simulated or real. Returns counts, including the repeats that a fault
 * excuses.
 */
export function expectGuarantees(history: History): { callbacks: number; attempts: number; repeats: number } {
  if (history.produced.length === 0) throw new Error('The history is empty, so it proves nothing.');
  const found = violations(history);
  if (found.length > 0) throw new Error([`${found.length} violations:`, ...found.slice(0, MAX_SHOWN)].join('\n  '));
  const all = callbackHistories(history);
  const attempts = all.reduce((sum, { steps }) => sum + steps.length, 0);
  return { callbacks: all.length, attempts, repeats: all.reduce((sum, { seen }) => sum + seen.length, 0) - attempts };
}
