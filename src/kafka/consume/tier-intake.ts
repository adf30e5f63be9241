import type { Logger } from 'pino';
import TinyQueue from 'tinyqueue';
import type { Handler } from '../../callback/ports.js';
import type { Place } from '../../callback/source.js';
import type { Ticket } from '../../callback/ticket.js';
import { TIERS, tierTopic } from '../../callback/tiers.js';
import type { Fetched } from '../fetch/records.js';
import type { Intake, Signals } from './intake.js';
import type { OffsetWindow } from './offset-window.js';
import type { Partition } from './partition.js';
import { readTicket } from './read-ticket.js';

const READ_AHEAD_MS = 10_000;
/** Less than the read-ahead, so that each fetch of a paused partition is good for some seconds of tickets. */
const RESUME_BEFORE_MS = 5000;
/** A ticket that waits longer than its tier by this much came from a wrong clock, and must not hold up those behind it. */
const MOST_SKEW_MS = 60_000;
/** Five seconds at 8,000 a second. */
export const MOST_EARLY = 40_000;
/** Tickets that are due have room of their own, so that early ones never keep them out. */
export const MOST_TICKETS = MOST_EARLY + 10_000;
/** How soon a partition that found no room looks again. */
const FULL_FOR_MS = 20;
/** It takes every wait up to its own, so its tickets are not in wake order. */
const UNORDERED = tierTopic(TIERS[0]);
const TIER_MS = new Map(TIERS.map((tier) => [tierTopic(tier), tier.ms]));

interface Buffered extends Place {
  ticket: Ticket;
  owner: Partition;
  window: OffsetWindow;
}

/** Reads the tiers a little ahead, into a bounded buffer, and hands each ticket over when it wakes. */
export class TierIntake implements Intake {
  running = 0;
  private readonly buffer = new TinyQueue<Buffered>([], (a, b) => a.ticket.wakeAt - b.ticket.wakeAt);
  /** Partitions with fetched tickets that have not been given room yet. */
  private readonly queue = new Set<Partition>();
  private readAt = 0;

  constructor(
    private readonly logger: Pick<Logger, 'warn'>,
    private readonly handler: Pick<Handler, 'ticket'>,
    private readonly signals: Signals,
  ) {}

  offer(partition: Partition): void {
    this.queue.add(partition);
    this.readAt = 0;
    this.signals.ready();
  }

  /** When there will be something to do by time alone. */
  readyAt(): number {
    return Math.min(this.buffer.peek()?.ticket.wakeAt ?? Infinity, this.queue.size > 0 ? this.readAt : Infinity);
  }

  /** Fills the buffer. It needs no room in the engine, so that a busy instance still knows how late it is. */
  readAhead(now: number): void {
    if (now < this.readAt || this.queue.size === 0) return;
    // A copy, since one that is left with tickets goes to the back.
    for (const partition of Array.from(this.queue)) {
      const before = partition.position;
      let record = partition.isRevoked ? undefined : partition.peek();
      while (record && this.admit(partition, record, now)) record = partition.peek();
      if (!record || partition.position !== before) this.queue.delete(partition);
      if (record) this.queue.add(partition);
      else this.signals.hungry();
    }
    this.readAt = now + FULL_FOR_MS;
  }

  step(now: number): boolean {
    if ((this.buffer.peek()?.ticket.wakeAt ?? Infinity) > now) return false;
    const woken = this.buffer.pop()!;
    if (woken.owner.isRevoked) return true;
    this.running++;
    this.handler.ticket(woken.ticket, woken).then(() => {
      woken.window.finish(woken.offset);
      this.running--;
      this.signals.ready();
    }, this.signals.failed);
    return true;
  }

  /** Returns false if there is no room for it now. */
  private admit(owner: Partition, { value, unreadable, offset, timestamp }: Fetched, now: number): boolean {
    const { name: topic, partition, window } = owner;
    const ticket = value && readTicket(value);
    if (!ticket) {
      const isGap = value === null && unreadable === undefined;
      if (!isGap) this.logger.warn({ topic: owner.topic, partition, offset }, 'skipped a record that is not a ticket');
      owner.nextDueAt = Infinity;
      owner.advance();
      return true;
    }
    // It then wakes before it is due, so it hops to the tier that fits.
    if (ticket.wakeAt > now + TIER_MS.get(topic)! + MOST_SKEW_MS) ticket.wakeAt = now;

    const { wakeAt } = ticket;
    owner.nextDueAt = wakeAt;
    if (wakeAt > now + READ_AHEAD_MS && topic !== UNORDERED) {
      owner.pause(wakeAt - RESUME_BEFORE_MS);
      return true;
    }
    if (this.buffer.length + this.running >= (wakeAt <= now ? MOST_TICKETS : MOST_EARLY)) return false;
    this.buffer.push({ topic, partition, offset, timestamp, ticket, owner, window });
    window.begin(offset, wakeAt);
    owner.nextDueAt = Infinity;
    owner.advance();
    return true;
  }
}
