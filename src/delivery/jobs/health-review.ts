import { afterDisabling, afterPublishing, afterReview, type Notices } from '../../domain/destination/notices.js';
import { LONGEST_SILENCE_MS, NEVER_UP, seenUp } from '../../domain/destination/uptime.js';
import type { StoredHealth } from '../../domain/ports.js';
import type { Watermarks } from '../pipeline/watermarks.js';
import type { Ports } from '../ports.js';

const PAGE = 200;
/** A watermark older than this means that Kafka is away or a partition has no reader, so that no retry is sent. */
const STALLED_AFTER_MS = 4000;
/** How often the leader looks for events that another leader has left, or that the topic did not take. */
const LOOK_AGAIN_AFTER_MS = 10_000;

/**
 * The leader's jobs that announce changes of health and disable endpoints, by the rules in
 * domain/destination/notices.ts. Call each every second. They run apart, so that a missing topic holds up no decision.
 */
export class HealthReview {
  private uptime = NEVER_UP;
  private publishAt = 0;
  private isTopicRefusing = false;

  constructor(
    private readonly ports: Pick<
      Ports,
      'clock' | 'directory' | 'disabler' | 'health' | 'limits' | 'publisher' | 'uptime'
    >,
    private readonly watermarks: Pick<Watermarks, 'partitionBehind'>,
    private readonly isOnTime: () => Promise<boolean>,
  ) {}

  async recordUptime(): Promise<void> {
    const { clock, directory, limits, uptime: store } = this.ports;
    // Another instance may have been the leader meanwhile.
    if (clock.now() - this.uptime.seenAt > LONGEST_SILENCE_MS) this.uptime = (await store.load()) ?? NEVER_UP;
    const now = clock.now();
    if (directory.globalPause || this.watermarks.partitionBehind(now - STALLED_AFTER_MS)) return;
    const longestAskedMs = Math.max(...[limits.failingAfter, limits.disableAfter].filter(Number.isFinite));
    this.uptime = seenUp(this.uptime, now, longestAskedMs);
    await store.save(this.uptime);
  }

  async reviewDue(): Promise<void> {
    const { clock, health } = this.ports;
    const startedAt = clock.now();
    // A new leader first has to load the uptime, or it would put every review off by a whole limit.
    if (this.uptime === NEVER_UP) this.uptime = (await this.ports.uptime.load()) ?? NEVER_UP;
    for (let count = PAGE; count === PAGE;) {
      const due = await health.dueForReview(startedAt, PAGE);
      const isOnTime = due.length > 0 && (await this.isOnTime());
      await Promise.all(due.map((destination) => this.review(destination, isOnTime)));
      count = due.length;
    }
  }

  async publishEvents(): Promise<void> {
    const { clock, health } = this.ports;
    if (clock.now() < this.publishAt) return;
    this.publishAt = clock.now() + LOOK_AGAIN_AFTER_MS;
    for (let count = PAGE; count === PAGE;) {
      const page = await health.withUnpublished(PAGE);
      this.isTopicRefusing = (await Promise.all(page.map((stored) => this.publish(stored)))).includes(false);
      count = this.isTopicRefusing ? 0 : page.length;
    }
  }

  private async review(destination: string, isOnTime: boolean): Promise<void> {
    const { clock, directory, disabler, health, limits } = this.ports;
    // Counting can take long, and workers save a failing destination every second. So it comes before the load.
    const open = await health.countOpen(destination);
    let stored = await health.load(destination);
    if (!stored) return;
    if (!stored.notices?.toDisable) {
      await directory.catchUp();
      const pause = directory.pauseStateOf(stored);
      const notices = afterReview(stored, { now: clock.now(), limits, uptime: this.uptime, pause, open, isOnTime });
      // If a worker saves first, the destination stays due, and is reviewed again.
      await this.save(stored, notices);
      stored = notices.toDisable && (await health.load(destination));
    }

    const disablement = stored?.notices?.toDisable?.disablement;
    if (!stored || !disablement) return;
    const tookEffect = await disabler.disable(stored, disablement);
    await this.update(destination, (notices) =>
      notices.toDisable?.disablement.at === disablement.at ? afterDisabling(notices, tookEffect) : undefined,
    );
  }

  /** Returns false if the topic did not take an event. */
  private async publish({ destination, notices }: StoredHealth): Promise<boolean> {
    const events = notices?.unpublished ?? [];
    for (const event of events) if (!(await this.ports.publisher.health(event))) return false;
    const ids = events.map(({ eventId }) => eventId);
    await this.update(destination, (latest) =>
      latest.unpublished?.some(({ eventId }) => ids.includes(eventId)) ? afterPublishing(latest, ids) : undefined,
    );
    return true;
  }

  /** Loads and saves until `edit` finds nothing left to change, since any save can lose to a worker's. */
  private async update(destination: string, edit: (notices: Notices) => Notices | undefined): Promise<void> {
    for (;;) {
      const stored = await this.ports.health.load(destination);
      const notices = stored?.notices && edit(stored.notices);
      if (!stored || !notices) return;
      await this.save(stored, notices);
    }
  }

  private async save(stored: StoredHealth, notices: Notices): Promise<void> {
    await this.ports.health.save({ ...stored, notices, revision: stored.revision + 1 });
    if (notices.unpublished && !this.isTopicRefusing) this.publishAt = 0;
  }
}
