// Learns the pace that a destination which answers 429 can take, much like TCP's congestion control. A refusal cuts the
// pace. While there is no refusal the pace grows, quickly up to the last pace that worked and cautiously beyond it.

/** The pace changes at most once in this time, because requests book their slots this far ahead, at the old pace. */
const STEP_MS = 1000;
const LONGEST_HOLD_MS = 60_000;
const SLOWEST_PER_SECOND = 0.1;
/** The lowest pace to start from, or to start again from after a time in which everything was refused. */
const FIRST_PER_SECOND = 1;
const CUT = 0.8;
/** This cut is used if the destination has served nothing since the last cut. */
const DEEP_CUT = 0.5;
const FAST_GROWTH = 1.5;
/**
 * Beyond the last pace that worked, a step adds this share for each second without a refusal. That undoes a cut in 10
 * s.
 */
const CAUTIOUS_GROWTH = 0.004;
/** Cautious growth is computed on a pace that is this much higher, or a very low pace would hardly move. */
const GROWTH_BASE_PER_SECOND = 1;

export interface Throttle {
  /** The pace, for all instances together. */
  perSecond: number;
  /** Just under the last pace at which the destination both served and refused requests. It is absent until then. */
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
  /** When the destination last served a request, and how many it served in the last second. */
  servedAt: number;
  servedLastSecond: number;
}

export function afterRefusal(throttle: Throttle | undefined, refusal: Refusal): Throttle {
  const { sentAt, now, retryAfterMs, servedAt, servedLastSecond } = refusal;
  // There is a hold even with no `Retry-After`, to stop the requests that have booked their slots at the old pace.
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

  const refused = { ...throttle, holdUntil: Math.max(throttle.holdUntil, holdUntil), refusedAt: now };
  const hadNewPace = throttle.cutAt + STEP_MS;
  if (sentAt < hadNewPace) return refused;
  const isServing = servedAt >= hadNewPace;
  const perSecond = Math.max(SLOWEST_PER_SECOND, throttle.perSecond * (isServing ? CUT : DEEP_CUT));
  const workablePerSecond = isServing ? perSecond : throttle.workablePerSecond;
  return { ...refused, perSecond, workablePerSecond, cutAt: now, changedAt: now };
}

/** Raises the pace after a served request. A pace that delays no request has not been tested, and stays as it is. */
export function afterServed(throttle: Throttle, { now, wasPaced }: { now: number; wasPaced: boolean }): Throttle {
  const { perSecond, workablePerSecond = Infinity, holdUntil, refusedAt, changedAt } = throttle;
  const noRefusalSince = Math.max(refusedAt, holdUntil);
  const isTested = wasPaced || perSecond < Math.min(FIRST_PER_SECOND, workablePerSecond);
  if (!isTested || now - Math.max(changedAt, noRefusalSince) < STEP_MS) return throttle;
  const cautiousShare = (CAUTIOUS_GROWTH * (now - noRefusalSince)) / STEP_MS;
  const raised =
    perSecond < workablePerSecond
      ? Math.min(Math.max(perSecond * FAST_GROWTH, FIRST_PER_SECOND), workablePerSecond)
      : perSecond + (perSecond + GROWTH_BASE_PER_SECOND) * cautiousShare;
  return { ...throttle, perSecond: raised, changedAt: now };
}

/** Merges two instances' throttles. The one with the later cut wins, or else the one with the later change. */
export function laterThrottle(a: Throttle | undefined, b: Throttle | undefined): Throttle | undefined {
  if (!a || !b) return a ?? b;
  const later = (b.cutAt - a.cutAt || b.changedAt - a.changedAt || a.perSecond - b.perSecond) > 0 ? b : a;
  return { ...later, holdUntil: Math.max(a.holdUntil, b.holdUntil), refusedAt: Math.max(a.refusedAt, b.refusedAt) };
}
