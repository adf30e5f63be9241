import { type Callback, isOpen } from '../../domain/callback/callback.js';
import type { LaneHolder } from '../../domain/ports.js';
import type { Ports } from '../ports.js';

/**
 * Sends the callbacks of one `orderingKey` (a lane) one at a time. Only the lane's holder may be sent. Every step is
 * safe to repeat, and safe for several instances to run at once.
 */
export class Lanes {
  constructor(private readonly ports: Pick<Ports, 'clock' | 'lanes' | 'publisher' | 'store'>) {}

  /**
   * Passes the lane to its oldest open callback if the holder has ended, and gives the holder a ticket if it needs one.
   */
  async advance(lane: string): Promise<void> {
    const { clock, lanes, publisher } = this.ports;
    for (;;) {
      const holder = await lanes.holder(lane);
      const callback = holder && (await this.stillOpen(holder));
      if (callback) {
        if (callback.state.parked !== 'lane') return;
        const { key, stateId, accepted, state } = callback;
        const tenant = accepted?.request.tenant;
        return publisher.ticket({ callback: key, state: stateId, version: state.version, dueAt: clock.now(), tenant });
      }
      const first = await lanes.first(lane);
      if (!holder && !first) return;
      await lanes.swap(lane, holder, first);
    }
  }

  /**
   * Nothing if the lane's holder is under way. Otherwise a text that stays the same until someone advances the lane.
   */
  async stallFingerprint(lane: string): Promise<string | undefined> {
    const { lanes } = this.ports;
    const holder = await lanes.holder(lane);
    const callback = holder && (await this.stillOpen(holder));
    if (callback) return callback.state.parked === 'lane' ? `${callback.stateId}:${callback.state.version}` : undefined;
    const first = await lanes.first(lane);
    return first && `${holder?.stateId}:${first.stateId}:${first.round}`;
  }

  private async stillOpen({ key, stateId, round }: LaneHolder): Promise<Callback | undefined> {
    const callback = await this.ports.store.load(key);
    if (callback?.stateId === stateId) {
      return isOpen(callback.state) && callback.state.round === round ? callback : undefined;
    }
    // This state has lost its request. If it stayed, it would be the first in the lane for ever.
    await this.ports.store.dropState(stateId);
    return undefined;
  }
}
