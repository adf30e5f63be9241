import { type AcceptedCallback, isAccepted, isOpen } from '../../domain/callback/callback.js';
import { idOfParked, type ParkedTicket } from '../../domain/scheduling/parked-ticket.js';
import { REMOVAL_TICKET_VERSION } from '../../domain/tenant/removal.js';
import { causeOf, type RecordPosition } from '../../domain/callback/record.js';
import type { Ticket, TicketDraft } from '../../domain/scheduling/ticket.js';
import { tierFor, tierTopic } from '../../domain/scheduling/tiers.js';
import type { Trigger, FromBacklog, Pipeline } from '../pipeline/pipeline.js';
import type { Ports } from '../ports.js';
import type { StateWriter } from '../pipeline/state-writer.js';

const LONGEST_TIER = tierTopic(tierFor(Infinity));

/**
 * Loads a ticket's callback and passes it to the pipeline. A ticket for an older version of the callback is ignored.
 */
export class TicketHandler {
  constructor(
    private readonly ports: Pick<Ports, 'backlogs' | 'directory' | 'publisher' | 'store'>,
    private readonly writer: StateWriter,
    private readonly pipeline: Pipeline,
  ) {}

  async fromTier(ticket: Ticket, position: RecordPosition): Promise<void> {
    // A ticket that wakes before it is due moves to a shorter tier, with no load. The longest tier is the exception, so
    // that a stale ticket does not circle in it for a year.
    if (ticket.wakeAt < ticket.dueAt && position.topic !== LONGEST_TIER) return this.ports.publisher.ticket(ticket);
    await this.handle(ticket, { cause: ticket.cause ?? causeOf(position), dueAt: ticket.dueAt });
  }

  /** `dueAt` is when the ticket was taken from its backlog. Returns false if it has to stay there. */
  async fromBacklog(ticket: ParkedTicket, dueAt: number, backlog: FromBacklog): Promise<boolean> {
    const isDone = await this.handle(ticket, { cause: `parked:${idOfParked(ticket)}`, dueAt, backlog });
    if (isDone) await this.ports.backlogs.remove(ticket);
    return isDone;
  }

  private async handle(ticket: Omit<TicketDraft, 'dueAt'>, trigger: Trigger): Promise<boolean> {
    const { store } = this.ports;
    for (;;) {
      const callback = await store.load(ticket.callback);
      if (callback?.stateId !== ticket.state) await store.dropState(ticket.state);
      else if (isAccepted(callback)) {
        const isForRemoval = ticket.version === REMOVAL_TICKET_VERSION;
        if (
          isOpen(callback.state) &&
          (isForRemoval ? await this.isTenantRemoved(callback) : callback.state.version === ticket.version)
        ) {
          const taken = await this.pipeline.process(callback, trigger);
          if (taken === 'lost') continue;
          return taken === 'done';
        }
        await this.writer.repeatFollowUp(callback, trigger.cause);
      }
      return true;
    }
  }

  /** The instance that made the ticket may have heard of the removal before this one. */
  private async isTenantRemoved({ accepted }: AcceptedCallback): Promise<boolean> {
    const { directory } = this.ports;
    if (!directory.isTenantRemoved(accepted)) await directory.catchUp();
    return directory.isTenantRemoved(accepted);
  }
}
