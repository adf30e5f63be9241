import { isAccepted, isOpen } from '../callback/callback.js';
import { causeOf, type Place } from '../callback/source.js';
import type { Ticket } from '../callback/ticket.js';
import { tierFor, tierTopic } from '../callback/tiers.js';
import type { Path } from './path.js';
import type { Ports } from './ports.js';
import type { Saves } from './saves.js';

const LONGEST_TIER = tierTopic(tierFor(Infinity));

export class Tickets {
  constructor(
    private readonly ports: Pick<Ports, 'log' | 'store'>,
    private readonly saves: Saves,
    private readonly path: Path,
  ) {}

  async handle(ticket: Ticket, place: Place): Promise<void> {
    const { log, store } = this.ports;
    // A hop needs no load. One out of the longest tier gets it anyway, so that a stale ticket does not circle for a year.
    if (ticket.wakeAt < ticket.dueAt && place.topic !== LONGEST_TIER) return log.ticket(ticket);

    const cause = ticket.cause ?? causeOf(place);
    for (;;) {
      const callback = await store.load(ticket.callback);
      if (callback?.stateId !== ticket.state) return store.dropState(ticket.state);
      if (!isAccepted(callback)) return;
      const present = callback.state.version === ticket.version && isOpen(callback.state);
      if (!present) return this.saves.repeatFollowUp(callback, cause);
      if (await this.path.take(callback, { cause })) return;
    }
  }
}
