/** What is in flight and queued lasts about this long. */
const LEAD_MS = 500;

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

  /** No time is further off than `horizonMs`: a pace can improve, and a ticket can't be called back. */
  constructor(private readonly horizonMs: number) {}

  defer(perSecond: number, now: number): Deferral {
    const gap = Math.min(1000 / perSecond, this.horizonMs);
    if (this.latest + gap > now + this.horizonMs) this.latest = 0;
    this.latest = Math.max(this.latest, now + LEAD_MS) + gap;
    return { kind: 'deferred', until: this.latest, withdraw: () => void (this.latest -= gap) };
  }

  isSpent(now: number): boolean {
    return this.latest < now;
  }
}
