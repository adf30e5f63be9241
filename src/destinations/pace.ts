/** What is in flight and queued lasts about this long. */
const LEAD_MS = 500;
/** Callbacks under a rate come back in groups, which share their calls to MongoDB. Their slots then space them out. */
const TOGETHER_MS = 200;
// No time is further off than a horizon: a pace can improve, and a ticket can't be called back.
const CONFIGURED_HORIZON_MS = 3_600_000;
const SHORTEST_HORIZON_MS = 30_000;
const LONGEST_HORIZON_MS = 900_000;
/** A measured pace is trusted to last this many times as long as it has lasted. */
const TRUST = 4;

/** There is no room, but there should be at `until`. */
export interface Deferral {
  kind: 'deferred';
  until: number;
  /** Gives the time back, if the callback turns out not to need it. */
  withdraw: () => void;
}

/** Gives each deferred callback a time of its own, so that a backlog is deferred about once and comes back evenly. */
export class Pace {
  private latest = 0;
  /** Since when, and at what rate, the present backlog has been deferred. */
  private run = { since: 0, perSecond: 0 };

  atRate(perSecond: number, now: number): Deferral {
    const { until, ...rest } = this.next(perSecond, CONFIGURED_HORIZON_MS, now);
    return { ...rest, until: until - (until % TOGETHER_MS) };
  }

  /** For what the receiver now achieves, which may be no more than one slow moment. */
  asMeasured(perSecond: number, now: number): Deferral {
    if (this.isSpent(now) || perSecond > TRUST * this.run.perSecond) {
      this.run = { since: now, perSecond };
      this.latest = 0;
    }
    const horizonMs = Math.min(Math.max(TRUST * (now - this.run.since), SHORTEST_HORIZON_MS), LONGEST_HORIZON_MS);
    return this.next(perSecond, horizonMs, now);
  }

  isSpent(now: number): boolean {
    return this.latest < now;
  }

  private next(perSecond: number, horizonMs: number, now: number): Deferral {
    const gap = Math.min(1000 / perSecond, horizonMs);
    if (this.latest + gap > now + horizonMs) this.latest = 0;
    this.latest = Math.max(this.latest, now + LEAD_MS) + gap;
    return { kind: 'deferred', until: this.latest, withdraw: () => void (this.latest -= gap) };
  }
}
