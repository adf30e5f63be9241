import type { Accepted, AcceptedCallback } from '../../domain/callback/callback.js';
import { sleep } from '../../runtime/clock.js';
import type { KeyedMutex } from '../pipeline/keyed-mutex.js';
import type { Lanes } from '../pipeline/lanes.js';
import type { Watermarks } from '../pipeline/watermarks.js';
import type { Workload } from '../pipeline/workload.js';
import type { Ports } from '../ports.js';

/** Enough for the watermark to catch up after a start. If it takes longer, the callback waits on a tier instead. */
const AWAIT_COMMANDS_MS = 3000;
const POLL_MS = 50;

type Lane = NonNullable<Accepted['lane']>;

export interface Entry {
  lane: Lane;
  /** Set if the callback has become the lane's holder: the time at which it did. Otherwise it must be parked. */
  heldSince?: number;
}

interface Parts {
  lanes: Lanes;
  mutex: KeyedMutex;
  watermarks: Watermarks;
  workload: Workload;
}

/** Gives a new callback its place in its lane. The caller has the lane's mutex, so requests come one at a time. */
export class LaneEntry {
  constructor(
    private readonly ports: Pick<Ports, 'clock' | 'lanes'>,
    private readonly parts: Parts,
  ) {}

  /** Takes the lane if it is empty, or is about to be. After `heldSince` is returned, the caller must call `leave`. */
  async enter(lane: Lane, key: string, tenant: string): Promise<Entry> {
    const { lanes, mutex, workload } = this.parts;
    const wait = lanes.running.wait(lane.name, 1 + mutex.waiterCount(lane.name));
    const paceMs = wait ? await workload.whileWaiting(wait) : 0;
    const lastOffset = await this.ports.lanes.lastOffset(lane.name);
    if (lastOffset >= 0) return { lane: behind(lane, lastOffset) };

    const heldSince = await this.afterCommands(tenant);
    if (!(await lanes.tryHold(lane.name, key))) return { lane };
    lanes.running.add(lane.name, key, paceMs);
    return { lane, heldSince };
  }

  /** `wasSaved` is false if the callback turned out to exist already, so that it may have no use for the lane. */
  async leave({ name }: Lane, key: string, wasSaved: boolean): Promise<void> {
    const { lanes } = this.parts;
    lanes.running.remove(name, key);
    if (!wasSaved) await lanes.advance(name);
  }

  /** For a request that is read again. A crash may have come between its callback's save and its place in the queue. */
  keepPlace(stored: AcceptedCallback): Promise<void> {
    return this.parts.lanes.enqueue(stored);
  }

  /** For a fan-out, whose callbacks share one place and are always parked. */
  async placeAtEnd(lane: Lane): Promise<Entry> {
    return { lane: behind(lane, await this.ports.lanes.lastOffset(lane.name)) };
  }

  /** A callback falls due as it takes its lane. Returns that time, once the command watermark allows it. */
  private async afterCommands(tenant: string): Promise<number> {
    const { clock } = this.ports;
    const { watermarks, workload } = this.parts;
    const dueAt = clock.now();
    while (!watermarks.allows(dueAt, tenant) && clock.now() < dueAt + AWAIT_COMMANDS_MS) {
      await workload.whileWaiting(sleep(clock, POLL_MS));
    }
    return dueAt;
  }
}

/**
 * Puts a callback behind the lane's queued ones. Its record's offset alone is not enough: that can be lower than earlier
 * ones if the topic was recreated, or the key has moved to another partition.
 */
function behind({ name, offset }: Lane, lastOffset: number): Lane {
  return { name, offset: Math.max(offset, lastOffset + 1) };
}
