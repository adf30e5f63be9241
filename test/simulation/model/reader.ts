import type { Ticket } from '../../../src/callback/ticket.js';
import { OffsetWindow } from '../../../src/kafka/consume/offset-window.js';
import type { World } from '../world.js';
import type { Instance } from './instance.js';
import type { Entry, Partition } from './log.js';

const READ_AHEAD_MS = 10_000;
const COMMIT_EVERY_MS = 500;
const BUSY_FOR_MS = 20;

const wakeOf = ({ value }: Entry) => (value as Ticket).wakeAt ?? 0;

/** One instance's hold on one partition, from an assignment to its end. */
export class Reader {
  private next: number;
  private readonly entries: Entry[];
  private readonly window = new OffsetWindow();
  private running = 0;
  private takenAt = 0;
  private fetching = false;
  private committing = false;
  private stopped = false;

  constructor(
    private readonly world: World,
    readonly instance: Instance,
    private readonly partition: Partition,
  ) {
    this.entries = partition.entries;
    this.next = partition.committed;
    partition.readers.add(this);
    instance.readers.add(this);
    this.fetchSoon();
  }

  get idle() {
    return this.running === 0;
  }

  /** How long the oldest ticket that it knows of has been due. */
  overdueMs() {
    const unread = this.entries.slice(this.next).map((entry) => wakeOf(entry) || Infinity);
    return this.instance.process.clock.now() - Math.min(this.window.earliestDue(), ...unread);
  }

  /** What has begun goes on. */
  stop() {
    this.stopped = true;
    this.partition.readers.delete(this);
    this.instance.readers.delete(this);
  }

  fetchSoon(ms = this.world.latency()) {
    if (this.fetching || this.next === this.entries.length) return;
    this.fetching = true;
    this.instance.process.clock.after(ms, () => {
      this.fetching = false;
      this.fetch();
    });
  }

  commit() {
    const { partition, entries } = this;

    const mayCommit = partition.owner === this && partition.entries === entries;
    if (mayCommit && this.world.faults.backIn('kafka') === 0) partition.committed = this.window.committable(this.next);
    else if (mayCommit) this.commitSoon();
  }

  private fetch() {
    const { clock } = this.instance.process;
    const { faults, time } = this.world;
    const backIn = faults.backIn('kafka');
    if (backIn > 0) return this.fetchSoon(backIn);
    while (!this.stopped && this.next < this.entries.length) {
      const entry = this.entries[this.next];
      const waitMs = wakeOf(entry) - clock.now();
      // The head of a tier blocks what is behind it, which is why a tier must be in wake order.
      if (waitMs > READ_AHEAD_MS) return this.fetchSoon(waitMs - READ_AHEAD_MS);
      if (this.instance.engine.busy('kind' in entry.value ? 'input' : 'ticket')) return this.fetchSoon(BUSY_FOR_MS);
      const slowMs = Math.min(this.takenAt + faults.backlog.gapMs, faults.backlog.until) - time.now;
      if (slowMs > 0) return this.fetchSoon(slowMs);
      this.takenAt = time.now;
      const offset = this.next++;
      this.window.begin(offset, wakeOf(entry) || Infinity);
      if (waitMs > 0) clock.after(waitMs, () => this.stopped || void this.handle(offset, entry));
      else void this.handle(offset, entry);
    }
  }

  private async handle(offset: number, { value, timestamp }: Entry) {
    const { engine } = this.instance;
    const { time } = this.world;
    const place = { topic: this.partition.topic, partition: this.partition.index, offset, timestamp };
    const from = time.now;
    this.running++;
    await ('kind' in value
      ? engine.input(value, { ...place, key: null, value: null, headers: [] })
      : engine.ticket(value, place));
    this.running--;
    this.window.finish(offset);
    this.world.history.handled.push({ from, to: time.now });
    this.commitSoon();
  }

  private commitSoon() {
    if (this.committing) return;
    this.committing = true;
    this.instance.process.clock.after(
      this.world.chance.between(1, COMMIT_EVERY_MS) + this.world.faults.backIn('kafka'),
      () => {
        this.committing = false;
        this.commit();
      },
    );
  }
}
