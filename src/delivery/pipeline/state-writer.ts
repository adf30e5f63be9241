import type { Attempt } from '../../domain/callback/attempt.js';
import { type AcceptedCallback, isOpen, isParent, type State } from '../../domain/callback/callback.js';
import { outcomeOf } from '../../domain/callback/outcome.js';
import { parkedTicketOf } from '../../domain/scheduling/parked-ticket.js';
import { endedByRemoval } from '../../domain/tenant/removal.js';
import type { Lanes } from './lanes.js';
import type { Ports } from '../ports.js';

/**
 * Keeps MongoDB and Kafka consistent without a transaction. A state is saved with its cause (the record behind it),
 * then its follow-up is published, and only then is the record committed. After a crash in between, the record is read
 * again, sees that it is the stored cause, and publishes the follow-up again.
 */
export class StateWriter {
  constructor(
    private readonly ports: Pick<
      Ports,
      'backlogs' | 'clock' | 'directory' | 'health' | 'publisher' | 'observer' | 'store'
    >,
    private readonly lanes: Lanes,
  ) {}

  /** Returns the callback as saved, or nothing if another save came first. */
  async save(callback: AcceptedCallback, next: State, attempt?: Attempt): Promise<AcceptedCallback | undefined> {
    const { store } = this.ports;
    const { key, accepted } = callback;
    const state = next.claimed ? next : this.unlessRemoved(callback, next);
    let stateId: string | undefined;
    if (callback.state.version === 0) stateId = (await store.insert(key, accepted, state))?.stateId;
    else if ((await store.save(callback, state, attempt)) === 'saved') stateId = callback.stateId;
    if (stateId === undefined) return undefined;
    const saved = { key, stateId, accepted, state };
    if (accepted.lane) await this.lanes.enqueue(saved);
    return saved;
  }

  /** Replaces an open state by an ended one if the tenant has been removed. */
  unlessRemoved({ accepted }: AcceptedCallback, next: State): State {
    const { clock, directory } = this.ports;
    return isOpen(next) && directory.isTenantRemoved(accepted) ? endedByRemoval(next, clock.now()) : next;
  }

  /**
   * Publishes what must follow from the state: an outcome, a ticket or a parked ticket. It also advances the lane.
   * `isRepeated` says that this may have been done before.
   */
  async followUp(callback: AcceptedCallback, isRepeated = false): Promise<void> {
    const { publisher, observer, store } = this.ports;
    const { key, stateId, accepted, state } = callback;
    const { lane, request, traceparent } = accepted;
    if (isParent(state)) return;

    if (!isOpen(state)) {
      const outcome = outcomeOf(callback);
      const published = publisher.outcome(outcome, traceparent, 'low');
      await (lane ? Promise.all([published, this.lanes.release(lane.name, callback)]) : published);
      if (!isRepeated) observer.ended(outcome);
    } else if (state.parked) {
      await Promise.all([this.addParkedTicket(callback), this.lanes.enqueue(callback)]);
      if (lane && state.parked === 'lane') await this.lanes.advance(lane.name);
    } else {
      if (state.claimed) await store.expose(callback);
      const { version, dueAt = 0 } = state;
      const cause = state.claimed && state.cause;
      await publisher.ticket({ callback: key, state: stateId, version, dueAt, tenant: request.tenant, cause });
    }
  }

  /** A callback that waits for its lane needs a parked ticket only if it can expire. */
  async addParkedTicket(callback: AcceptedCallback): Promise<void> {
    const { backlogs, health } = this.ports;
    const { accepted, state } = callback;
    const destination = state.parked === 'lane' ? undefined : state.destination;
    // A callback that was paused in format 1 has no destination yet. The migration gives it its ticket.
    if (state.parked === 'lane' ? accepted.request.expiresAt === undefined : destination === undefined) return;
    const stored = destination === undefined ? undefined : await health.load(destination);
    await backlogs.add(parkedTicketOf(callback, stored?.health.downMs ?? 0));
  }

  /** For a record that is read again: if it caused the last save, that save's follow-up may still be owed. */
  async repeatFollowUp(callback: AcceptedCallback, cause: string): Promise<void> {
    if (callback.state.cause === cause) await this.followUp(callback, true);
  }
}
