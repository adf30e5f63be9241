// Learns the pace of a destination that answers 429, much as TCP learns a link's: a refusal cuts the pace, and it grows
// while there is none, quickly up to the last pace that worked and cautiously beyond it.

/** The pace changes once in this time at most. Requests are given their times this far ahead, at the pace before. */
const STEP_MS = 1000;
const LONGEST_HOLD_MS = 60_000;
const SLOWEST_PER_SECOND = 0.1;
/** The least that a pace starts from, or starts again from after a time in which everything was refused. */
const FIRST_PER_SECOND = 1;
const CUT = 0.8;
/** For a destination that has served nothing since the last cut. */
const DEEP_CUT = 0.5;
const FAST_GROWTH = 1.5;
/** Beyond the last pace that worked, a step adds this share for each second without a refusal. It undoes a cut in 10 s. */
const CAUTIOUS_GROWTH = 0.004;
/** Cautious growth treats a pace as this much higher, or a very low one would hardly move. */
const GROWTH_BASE_PER_SECOND = 1;

export interface Throttle {
  /** For all instances together. */
  perSecond: number;
  /** Just under the last pace at which it both served and refused. Absent until there has been one. */
  workablePerSecond?: number;
  /** Nothing is sent before this time. */
  holdUntil: number;
  refusedAt: number;
  cutAt: number;
  /** When the pace was last cut or raised. */
  changedAt: number;
}

interface Refusal {
  sentAt: number;
  now: number;
  retryAfterMs?: number;
  /** When it last served a request, and how many it served in the last second. */
  servedAt: number;
  servedLastSecond: number;
}

export function afterRefusal(throttle: Throttle | undefined, refusal: Refusal): Throttle {
  const { sentAt, now, retryAfterMs, servedAt, servedLastSecond } = refusal;
  // Even with no `Retry-After`, the requests that have been given their times at the old pace must not go.
  const holdUntil = now + Math.min(retryAfterMs ?? STEP_MS, LONGEST_HOLD_MS);
  if (!throttle) {
    return {
      perSecond: Math.max(FIRST_PER_SECOND, CUT * servedLastSecond),
      holdUntil,
      refusedAt: now,
      cutAt: now,
      changedAt: now,
    };
  }

  const noted = { ...throttle, holdUntil: Math.max(throttle.holdUntil, holdUntil), refusedAt: now };
  const hadNewPace = throttle.cutAt + STEP_MS;
  if (sentAt < hadNewPace) return noted;
  const isServing = servedAt >= hadNewPace;
  const perSecond = Math.max(SLOWEST_PER_SECOND, throttle.perSecond * (isServing ? CUT : DEEP_CUT));
  const workablePerSecond = isServing ? perSecond : throttle.workablePerSecond;
  return { ...noted, perSecond, workablePerSecond, cutAt: now, changedAt: now };
}

/** A pace that holds nothing back has not been put to the test, and stays as it is. */
export function afterService(throttle: Throttle, { now, wasPaced }: { now: number; wasPaced: boolean }): Throttle {
  const { perSecond, workablePerSecond = Infinity, holdUntil, refusedAt, changedAt } = throttle;
  const calmSince = Math.max(refusedAt, holdUntil);
  const isTested = wasPaced || perSecond < Math.min(FIRST_PER_SECOND, workablePerSecond);
  if (!isTested || now - Math.max(changedAt, calmSince) < STEP_MS) return throttle;
  const cautiousShare = (CAUTIOUS_GROWTH * (now - calmSince)) / STEP_MS;
  const raised =
    perSecond < workablePerSecond
      ? Math.min(Math.max(perSecond * FAST_GROWTH, FIRST_PER_SECOND), workablePerSecond)
      : perSecond + (perSecond + GROWTH_BASE_PER_SECOND) * cautiousShare;
  return { ...throttle, perSecond: raised, changedAt: now };
}

/** Of two instances' throttles, the one with the later cut, or else the later change. */
export function laterThrottle(a: Throttle | undefined, b: Throttle | undefined): Throttle | undefined {
  if (!a || !b) return a ?? b;
  const later = (b.cutAt - a.cutAt || b.changedAt - a.changedAt || a.perSecond - b.perSecond) > 0 ? b : a;
  return { ...later, holdUntil: Math.max(a.holdUntil, b.holdUntil), refusedAt: Math.max(a.refusedAt, b.refusedAt) };
}
