// A merchant can't acknowledge what is not sent. So the time for which a destination has been failing is measured by
// this record of when callbackd was sending, and not by the wall clock.

/** The leader renews the record every second. After a longer silence than this, the time in between is a gap. */
export const LONGEST_SILENCE_MS = 3000;
const MAX_GAPS = 200;

export interface Uptime {
  /** When callbackd was last known to be sending. */
  seenAt: number;
  /** The times in which it was stopped, cut off from Kafka or MongoDB, or paused as a whole. Oldest first. */
  gaps: { from: number; to: number }[];
}

export const NEVER_UP: Uptime = { seenAt: 0, gaps: [] };

/** Returns for how long callbackd was sending between two times. */
export function uptimeBetween({ seenAt, gaps }: Uptime, from: number, until: number): number {
  const to = Math.min(until, seenAt);
  const lostMs = gaps.reduce((sum, gap) => sum + Math.max(0, Math.min(gap.to, to) - Math.max(gap.from, from)), 0);
  return Math.max(0, to - from - lostMs);
}

/** Records that callbackd is sending now. A gap is forgotten once `longestAskedMs` of uptime have followed it. */
export function seenUp(before: Uptime, now: number, longestAskedMs: number): Uptime {
  const { seenAt } = before;
  if (now - seenAt <= LONGEST_SILENCE_MS) return { ...before, seenAt: Math.max(seenAt, now) };
  const kept = before.gaps.filter(({ to }) => uptimeBetween(before, to, now) <= longestAskedMs);
  return {
    seenAt: now,
    gaps: [...(kept.length < MAX_GAPS ? kept : withClosestJoined(kept)), { from: seenAt, to: now }],
  };
}

/** This loses the least uptime, and errs in the merchants' favour. */
function withClosestJoined(gaps: Uptime['gaps']): Uptime['gaps'] {
  const distances = gaps.slice(1).map(({ from }, index) => from - gaps[index]!.to);
  const first = distances.indexOf(Math.min(...distances));
  return gaps.toSpliced(first, 2, { from: gaps[first]!.from, to: gaps[first + 1]!.to });
}
