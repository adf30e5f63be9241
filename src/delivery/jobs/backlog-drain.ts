import { expiryWhileDisabled } from '../../domain/destination/disablement.js';
import { type DestinationHealth, unavailableSince } from '../../domain/destination/health.js';
import { downMsWhileParked, idOfParked, isGivenUp, type ParkedTicket } from '../../domain/scheduling/parked-ticket.js';
import type { Lease } from '../../domain/ports.js';
import type { Destinations } from '../destinations/destinations.js';
import { ResumePace } from '../destinations/resume-pace.js';
import { sleep } from '../../runtime/clock.js';
import type { FromBacklog } from '../pipeline/pipeline.js';
import type { Ports } from '../ports.js';
import type { TicketHandler } from '../handlers/ticket-handler.js';
import type { Watermarks } from '../pipeline/watermarks.js';
import type { Workload } from '../pipeline/workload.js';

const MAX_PAGE = 512;
/** More than a drain can have under way: a page waiting for permits, and a destination's highest limit twice over. */
const MAX_HALF_HANDLED = 3000;
/** If a callback waits longer than this for its permit, fewer are loaded ahead. */
const SHORT_WAIT_MS = 500;
/** Tickets can be added behind the position that the drain has reached, so it goes back to the start this often. */
const REWIND_EVERY_MS = 5000;
/** Giving up on a great many callbacks stops after this long, so that the next probe is not kept waiting. */
const GIVE_UP_FOR_MS = 5000;
const AWAIT_COMMANDS_MS = 100;
/**
 * How often a paused backlog is checked. A resume makes it due at once, so this matters only if a resume crashes
 * half-way.
 */
const PAUSED_FOR_MS = 60_000;

export interface DrainDependencies {
  destinations: Destinations;
  watermarks: Watermarks;
  tickets: TicketHandler;
  workload: Workload;
}

/**
 * Works off one destination's backlog, for the length of one lease. It starts with one callback and loads further
 * ahead while they get permits, so the backlog goes out as fast as the destination takes it, whatever holds it back.
 */
export class BacklogDrain {
  /** Ends the drain once what it has started is finished. */
  isStopped = false;
  private readonly running = new Map<string, Promise<void>>();
  /** Tickets that a page may still list, though they have been handled since it was read. */
  private toSkip = new Set<string>();
  /** `prefetch` is how many callbacks may be loading or waiting for a permit, and `unadmitted` how many are. */
  private prefetch = 1;
  private unadmitted = 0;
  private pace: ResumePace | undefined;
  private onProgress: (() => void) | undefined;

  constructor(
    private readonly ports: Pick<Ports, 'backlogs' | 'clock' | 'directory' | 'health' | 'limits'>,
    private readonly parts: DrainDependencies,
    private readonly lease: Lease,
  ) {}

  /** Returns when the backlog is next due, and whether it was found empty. */
  async run(): Promise<{ dueAt: number; isEmpty: boolean }> {
    const { clock, directory } = this.ports;
    const { destination, first } = this.lease;
    if (first.length === 0) return { dueAt: clock.now(), isEmpty: true };
    if (this.lease.wasAbandoned) await this.finishAbandoned();
    if (directory.isPaused(this.lease)) await directory.catchUp();
    if (directory.isPaused(this.lease)) {
      const expiresAt = await this.expireOutwaited();
      return { dueAt: Math.min(expiresAt, clock.now() + PAUSED_FOR_MS), isEmpty: false };
    }

    const stored = await this.ports.health.load(destination);
    if (stored) this.parts.destinations.restoreHealth(stored);
    const resumedAt = directory.pauseStateOf(this.lease)?.resumedAt ?? 0;
    if (stored?.notices?.wasDisabled && first[0]!.parkedAt <= resumedAt) this.pace = new ResumePace();
    const isAllGivenUp = !stored || (await this.giveUp(stored.health));
    const isEmpty = await this.send(stored?.health.downMs ?? 0);
    await Promise.all(this.running.values());
    // Backlogs are leased once a second, and a callback may wait briefly for its probe, so it is made due a little
    // early.
    const nextRequestAt = isAllGivenUp ? this.parts.destinations.nextRequestAt(destination) - SHORT_WAIT_MS : 0;
    return { dueAt: Math.max(clock.now(), nextRequestAt), isEmpty: isEmpty && !this.isStopped };
  }

  /**
   * The last holder may have crashed before publishing an outcome or a ticket. That can't wait for a pause or an outage
   * to end.
   */
  private async finishAbandoned(): Promise<void> {
    const { backlogs, clock } = this.ports;
    const { tickets, workload } = this.parts;
    const page = await backlogs.page(this.lease.destination, undefined, MAX_HALF_HANDLED);
    await workload.runAll(page, async (ticket) => {
      if (await tickets.fromBacklog(ticket, clock.now(), { purpose: 'check' })) this.toSkip.add(idOfParked(ticket));
    });
  }

  /** Ends the callbacks that have waited out the retention for a disabled endpoint. Returns when the next one will have. */
  private async expireOutwaited(): Promise<number> {
    const { backlogs, clock, directory, limits } = this.ports;
    const { tickets, workload } = this.parts;
    const expiryOf = ({ parkedAt }: ParkedTicket): number =>
      expiryWhileDisabled(directory.pauseStateOf(this.lease), parkedAt, limits.retention);
    let page = this.lease.first;
    while (page.length > 0 && !this.isStopped) {
      const now = clock.now();
      const due = page.filter((ticket) => expiryOf(ticket) <= now);
      await workload.runAll(due, (ticket) => tickets.fromBacklog(ticket, now, { purpose: 'check' }));
      if (due.length < page.length) return expiryOf(page[due.length]!);
      page = await backlogs.page(this.lease.destination, page.at(-1), MAX_PAGE);
    }
    return clock.now();
  }

  /** Ends the callbacks whose ladders have been used up by the outage. False if there are more of them. */
  private async giveUp(health: DestinationHealth): Promise<boolean> {
    const { backlogs, clock } = this.ports;
    const { destination, giveUpAtDownMs = Infinity } = this.lease;
    const { downMs } = health;
    if (unavailableSince(health) === undefined || giveUpAtDownMs >= downMs) return true;

    for (const until = clock.now() + GIVE_UP_FOR_MS; clock.now() < until && !this.isStopped;) {
      const page = await backlogs.givenUp(destination, downMs, MAX_PAGE);
      const dueAt = await this.afterCommands();
      const tickets = page.filter((ticket) => isGivenUp(ticket, downMs, dueAt));
      for (const ticket of tickets) await this.start(ticket, dueAt, { purpose: 'give up' });
      for (const ticket of tickets) this.toSkip.add(idOfParked(ticket));
      await Promise.all(this.running.values());
      if (tickets.length < MAX_PAGE) return true;
    }
    return false;
  }

  /** Sends parked callbacks until one is refused a permit. Returns true if it reached the end of the backlog. */
  private async send(downMs: number): Promise<boolean> {
    const { backlogs, clock } = this.ports;
    let { first: page, hasMore } = this.lease;
    for (let rewoundAt = clock.now(); ;) {
      const dueAt = await this.afterCommands();
      for (const ticket of page.filter((each) => !this.toSkip.has(idOfParked(each)))) {
        if (!(await this.hasRoom())) return false;
        await this.offer(ticket, dueAt, downMsWhileParked(ticket, downMs, dueAt));
      }
      if (!hasMore) return true;

      const isRewinding = clock.now() - rewoundAt > REWIND_EVERY_MS;
      if (isRewinding) [rewoundAt, this.toSkip] = [clock.now(), new Set(this.running.keys())];
      const limit = Math.min(2 * this.prefetch, MAX_PAGE) + (isRewinding ? this.toSkip.size : 0);
      page = await backlogs.page(this.lease.destination, isRewinding ? undefined : page.at(-1), limit);
      hasMore = page.length === limit;
    }
  }

  private async hasRoom(): Promise<boolean> {
    while (this.unadmitted >= this.prefetch) await new Promise<void>((resolve) => (this.onProgress = resolve));
    if (this.pace) await this.keepPace(this.pace);
    // If what is in flight is a probe, its answer decides whether the rest can follow.
    if (this.isClosed()) await Promise.all(this.running.values());
    return !this.isStopped && !this.isClosed();
  }

  private async keepPace(pace: ResumePace): Promise<void> {
    const { clock } = this.ports;
    const { failingSince, throttle } = this.parts.destinations.healthOf(this.lease.destination);
    // A receiver that answers 429 is sent the pace that has been learned from that.
    const waitMs = throttle ? 0 : pace.book(clock.now(), failingSince === undefined);
    if (waitMs > 0) await sleep(clock, waitMs);
  }

  private isClosed(): boolean {
    return this.parts.destinations.nextRequestAt(this.lease.destination) > this.ports.clock.now() + SHORT_WAIT_MS;
  }

  private async offer(ticket: ParkedTicket, dueAt: number, downMs: number): Promise<void> {
    const { clock } = this.ports;
    const offeredAt = clock.now();
    let isSettled = false;
    const settle = (): void => {
      if (isSettled) return;
      isSettled = true;
      this.unadmitted--;
      const change = clock.now() - offeredAt < SHORT_WAIT_MS ? 1 : -1;
      this.prefetch = Math.min(Math.max(this.prefetch + change, 1), MAX_PAGE);
      this.onProgress?.();
    };
    this.unadmitted++;
    await this.start(ticket, dueAt, { purpose: 'send', downMs, admitted: settle }, settle);
  }

  private async start(ticket: ParkedTicket, dueAt: number, backlog: FromBacklog, done?: () => void): Promise<void> {
    const { tickets, workload } = this.parts;
    const { ended } = await workload.start(async () => {
      if (!(await tickets.fromBacklog(ticket, dueAt, backlog))) this.isStopped = true;
      done?.();
    });
    const id = idOfParked(ticket);
    this.running.set(
      id,
      ended.then(() => void this.running.delete(id)),
    );
  }

  /**
   * A parked callback is due when it is taken from its backlog. Returns that time, once the command watermark allows
   * it.
   */
  private async afterCommands(): Promise<number> {
    const { clock } = this.ports;
    const dueAt = clock.now();
    while (!this.isStopped && !this.parts.watermarks.allows(dueAt, this.lease.tenant)) {
      await sleep(clock, AWAIT_COMMANDS_MS);
    }
    return dueAt;
  }
}
