import { type Callback, isOpen } from '../../domain/callback/callback.js';
import type { LaneHolder } from '../../domain/ports.js';
import type { Ports } from '../ports.js';

/** Gives the callbacks of one `orderingKey` their turns. Every step is safe to repeat, and to race. */
export class Lanes {
  constructor(private readonly ports: Pick<Ports, 'clock' | 'lanes' | 'log' | 'store'>) {}

  /** Ends with a holder that has a ticket, or with no lane. */
  async advance(lane: string): Promise<void> {
    const { clock, lanes, log } = this.ports;
    for (;;) {
      const holder = await lanes.holder(lane);
      const callback = holder && (await this.stillOpen(holder));
      if (callback) {
        if (callback.state.parked !== 'lane') return;
        const { key, stateId, accepted, state } = callback;
        const tenant = accepted?.request.tenant;
        return log.ticket({ callback: key, state: stateId, version: state.version, dueAt: clock.now(), tenant });
      }
      const first = await lanes.first(lane);
      if (!holder && !first) return;
      await lanes.swap(lane, holder, first);
    }
  }

  /** Nothing if the lane is moving; else a text that stays the same for as long as nobody advances it. */
  async standstill(lane: string): Promise<string | undefined> {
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
    // A state without its request would be the lane's first for ever.
    await this.ports.store.dropState(stateId);
    return undefined;
  }
}
