import type { Logger } from 'pino';
import TinyQueue from 'tinyqueue';
import type { RecordHandler } from '../../domain/ports.js';
import type { RecordPosition } from '../../domain/callback/record.js';
import type { Ticket } from '../../domain/scheduling/ticket.js';
import { TIERS, tierTopic } from '../../domain/scheduling/tiers.js';
import type { FetchedRecord } from '../record-batch/read.js';
import { FairShare } from './fair-share.js';
import type { Cursor } from './cursor.js';
import { FairReader, type RecordSummary } from './fair-reader.js';
import { type Intake, POLL_MS, type PartitionFeed, type Signals } from './intake.js';
import { CommandScan, type Partition } from './partition.js';
import { readTicket } from './read-ticket.js';
import { type Bounds, type Queued, TenantQueues } from './tenant-queues.js';

const READ_AHEAD_MS = 10_000;
/**
 * A paused partition is resumed this long before its next ticket wakes. It is less than the read-ahead, so each fetch
 * yields some seconds' worth of tickets.
 */
const RESUME_BEFORE_MS = 5000;
/** A ticket that waits longer than its tier by this much came from a wrong clock, and must not hold up those behind it. */
const MAX_SKEW_MS = 60_000;
/** `queued` bounds the tickets that are early, and again those that have woken, so that neither keeps the other out. */
export const TIER_BOUNDS: Bounds = { queued: 40_000, running: 20_000 };
/** The shortest tier takes every wait up to its own length, so its tickets are not in the order of their wake times. */
const UNORDERED = tierTopic(TIERS[0]);
const TIER_MS = new Map(TIERS.map((tier) => [tierTopic(tier), tier.ms]));

interface TicketSummary extends RecordSummary {
  ticket: Ticket;
}

interface QueuedTicket extends Queued, RecordPosition {
  ticket: Ticket;
}

/** Reads the tiers a little ahead, and hands each ticket over when it wakes. */
export class TierIntake implements Intake {
  private readonly early = new TinyQueue<QueuedTicket>([], (a, b) => a.ticket.wakeAt - b.ticket.wakeAt);
  private readonly earlyShare: FairShare;
  private readonly woken: TenantQueues<QueuedTicket>;
  private readonly reader: FairReader<TicketSummary>;

  constructor(
    private readonly logger: Pick<Logger, 'warn'>,
    engine: Pick<RecordHandler, 'isReadyForTicket' | 'room' | 'ticket'>,
    private readonly signals: Signals,
    bounds = TIER_BOUNDS,
  ) {
    this.earlyShare = new FairShare(bounds.queued);
    this.woken = new TenantQueues<QueuedTicket>(
      bounds,
      {
        room: () => engine.room('ticket'),
        isReady: ({ ticket }) => engine.isReadyForTicket(ticket),
        handle: (queued) => engine.ticket(queued.ticket, queued),
      },
      signals,
    );
    this.reader = new FairReader<TicketSummary>(
      {
        inspect: (cursor, owner, record, now) => this.inspect(cursor, owner, record, now),
        fit: ({ tenant, dueAt }, isBackfill, now) => {
          // An early ticket needs room for when it wakes too, or a tenant that is held up would collect them without end.
          const fit = this.woken.queued.fit(tenant, isBackfill);
          return fit === 'fits' && dueAt > now ? this.earlyShare.fit(tenant) : fit;
        },
        take: ({ tenant, ticket }, { window }, owner, { offset, timestamp }, now) => {
          const { name: topic, partition } = owner;
          const queued = { tenant, weight: 1, topic, partition, offset, timestamp, ticket, owner, window };
          if (ticket.wakeAt <= now) return this.woken.push(queued);
          this.earlyShare.add(tenant, 1);
          this.early.push(queued);
        },
      },
      signals.stopped,
    );
  }

  get running(): number {
    return this.woken.running;
  }

  offer(feed: PartitionFeed): void {
    if (!(feed instanceof CommandScan)) this.reader.offer(feed);
    this.signals.ready();
  }

  /** Reading needs no room in the engine, so that a busy instance still knows how late its tickets are. */
  read(now: number): boolean {
    while ((this.early.peek()?.ticket.wakeAt ?? Infinity) <= now) {
      const queued = this.early.pop()!;
      this.earlyShare.add(queued.tenant, -1);
      this.woken.push(queued);
    }
    const hasMore = this.reader.read(now);
    this.woken.recheck(now, this.reader.isCatchingUp(now));
    return hasMore;
  }

  step(): boolean {
    return this.woken.step();
  }

  readyAt(now: number): number {
    const wakeAt = this.early.peek()?.ticket.wakeAt ?? Infinity;
    return this.woken.size > 0 || this.reader.isWaiting ? Math.min(wakeAt, now + POLL_MS) : wakeAt;
  }

  private inspect(
    cursor: Cursor,
    owner: Partition,
    record: FetchedRecord,
    now: number,
  ): TicketSummary | 'ignore' | 'later' {
    const { value, unreadable, offset } = record;
    const { name, topic, partition } = owner;
    const ticket = value && readTicket(value);
    if (!ticket) {
      const isGap = value === null && unreadable === undefined;
      if (!isGap && cursor === owner)
        this.logger.warn({ topic, partition, offset }, 'skipped a record that is not a ticket');
      return 'ignore';
    }
    // It then wakes before it is due, so it hops to the tier that fits.
    if (ticket.wakeAt > now + TIER_MS.get(name)! + MAX_SKEW_MS) ticket.wakeAt = now;

    const { wakeAt, tenant = '' } = ticket;
    if (wakeAt <= now + READ_AHEAD_MS || name === UNORDERED) return { tenant, dueAt: wakeAt, weight: 1, ticket };
    cursor.nextDueAt = wakeAt;
    cursor.pause(wakeAt - RESUME_BEFORE_MS);
    return 'later';
  }
}
