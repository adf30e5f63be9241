import { type AcceptedCallback, type Callback, isOpen, type State } from '../../domain/callback/callback.js';
import type { LaneHolder } from '../../domain/ports.js';
import type { Ports } from '../ports.js';
import { RunningHolders } from './running-holders.js';

/** The holder for a callback that takes its lane before its first save, and so has no state id yet. */
const unsavedHolder = (key: string): LaneHolder => ({ key, stateId: '', round: 1 });

const holderOf = ({ key, stateId, state }: Callback): LaneHolder => ({ key, stateId, round: state.round });

/**
 * Sends the callbacks of one `orderingKey` (a lane) one at a time. Only the lane's holder may be sent. Every step is
 * safe to repeat, and safe for several instances to run at once.
 */
export class Lanes {
  readonly running: RunningHolders;
  /** The states that this process has queued already, so that a follow-up does not repeat the write. */
  private readonly queued = new WeakSet<State>();

  constructor(private readonly ports: Pick<Ports, 'clock' | 'lanes' | 'publisher' | 'store'>) {
    this.running = new RunningHolders(ports.clock);
  }

  /** Makes a callback that is about to be saved the holder of a lane that has none. Returns whether it is. */
  tryHold(lane: string, key: string): Promise<boolean> {
    return this.ports.lanes.create(lane, unsavedHolder(key));
  }

  /** Puts a callback in its lane's queue, if it is parked there. The lane's next request must wait for this. */
  async enqueue(callback: AcceptedCallback): Promise<void> {
    const { accepted, state } = callback;
    if (!accepted.lane || state.parked !== 'lane' || this.queued.has(state)) return;
    await this.ports.lanes.enqueue(accepted.lane.name, accepted.lane.offset, holderOf(callback));
    this.queued.add(state);
  }

  /** For a callback that has ended: lets the next one in its lane go. */
  async release(lane: string, callback: Callback): Promise<void> {
    const { lanes } = this.ports;
    const { key } = callback;
    if (this.running.has(lane, key)) {
      // A request that is waiting takes the lane next. If it finds that `vacate` was undone, it advances the lane.
      const holder = unsavedHolder(key);
      await (this.running.isAwaited(lane) ? lanes.vacate(lane, holder) : lanes.swap(lane, holder, undefined));
      this.running.remove(lane, key);
      if (!(await lanes.first(lane))) return;
    } else await lanes.dequeue(holderOf(callback));
    await this.advance(lane);
  }

  /** Passes the lane to its oldest open callback if the holder has ended, and gives the holder a ticket if it needs one. */
  async advance(lane: string): Promise<void> {
    const { clock, lanes, publisher } = this.ports;
    for (;;) {
      const holder = await lanes.holder(lane);
      const callback = holder && (await this.openCallbackOf(lane, holder));
      if (callback === 'unsaved') return;
      if (callback) {
        if (callback.state.parked !== 'lane') return;
        const { key, stateId, accepted, state } = callback;
        const tenant = accepted?.request.tenant;
        const ticket = { callback: key, state: stateId, version: state.version, dueAt: clock.now(), tenant };
        return publisher.ticket(ticket, 'high');
      }
      const first = await lanes.first(lane);
      if (first && first.stateId === holder?.stateId && first.round === holder.round) await lanes.dequeue(first);
      else if (holder) await lanes.swap(lane, holder, first);
      else if (first) await lanes.create(lane, first);
      else return;
    }
  }

  /** Undefined if the lane's holder is under way. Otherwise a text that stays the same until someone advances the lane. */
  async stallFingerprint(lane: string): Promise<string | undefined> {
    const { lanes } = this.ports;
    const holder = await lanes.holder(lane);
    const callback = holder && (await this.openCallbackOf(lane, holder));
    if (callback === 'unsaved') return holder?.key;
    if (callback) return callback.state.parked === 'lane' ? `${callback.stateId}:${callback.state.version}` : undefined;
    const first = await lanes.first(lane);
    return first && `${holder?.stateId}:${first.stateId}:${first.round}`;
  }

  /** For a lane that has been stalled for long. A holder that is still unsaved by then has lost its record. */
  async restart(lane: string): Promise<void> {
    const { lanes } = this.ports;
    const holder = await lanes.holder(lane);
    if (holder && (await this.openCallbackOf(lane, holder)) === 'unsaved') await lanes.swap(lane, holder, undefined);
    await this.advance(lane);
  }

  /** Undefined if the holder's round has ended. */
  private async openCallbackOf(lane: string, holder: LaneHolder): Promise<Callback | 'unsaved' | undefined> {
    const callback = await this.ports.store.load(holder.key, 'high');
    if (holder.stateId === '') {
      if (!callback) return 'unsaved';
      // Its request repeated the id of a callback that is in another lane, or in none.
      if (callback.accepted?.lane?.name !== lane) return undefined;
    } else if (callback?.stateId !== holder.stateId) return undefined;
    return isOpen(callback.state) && callback.state.round === holder.round ? callback : undefined;
  }
}
