import type { TicketDraft } from '../../domain/scheduling/ticket.js';
import { sleep } from '../../runtime/clock.js';
import { Lanes } from '../pipeline/lanes.js';
import type { Ports } from '../ports.js';

const PASS_EVERY_MS = 20_000;
/** After the tiers catch up, late tickets get this long to be handled before they are considered lost. */
const SETTLE_MS = 10_000;
const LOST_AFTER_MS = 60_000;
/** Longer than a ticket can be overdue while the reconciler is allowed to run. */
const STOPPED_AFTER_MS = 35_000;
/** Up to 2,500 tickets a second for each worker, which is about as fast as it can handle them. */
const PAGE_PER_WORKER = 500;
const PAGE_EVERY_MS = 200;
const LANES_PER_PASS = 10_000;

interface StalledLane {
  fingerprint: string;
  since: number;
}

/**
 * Reissues tickets that Kafka has lost, for example with a deleted tier or a reset offset, from the states in MongoDB.
 * It only publishes tickets, so two reconcilers at once do no harm. In normal running it finds nothing.
 */
export class Reconciler {
  private readonly lanes: Lanes;
  private nextPassAt = 0;
  private mayRunSince: number | undefined;
  private lastLane: string | undefined;
  /**
   * The lanes that looked stalled in the last pass. One look can't tell a stall from a hand-over between two callbacks.
   */
  private stalled = new Map<string, StalledLane>();

  /** `mayRun` says that this instance is the leader, and that no tier is far overdue. */
  constructor(
    private readonly ports: Ports,
    private readonly mayRun: () => Promise<boolean>,
    private readonly workerCount = (): number => 1,
  ) {
    this.lanes = new Lanes(ports);
  }

  /** Call it every few seconds. */
  async run(): Promise<void> {
    const { clock } = this.ports;
    const since = this.mayRunSince;
    this.mayRunSince = undefined;
    if (!(await this.mayRun())) return;
    this.mayRunSince = since ?? clock.now();
    if (clock.now() < Math.max(this.mayRunSince + SETTLE_MS, this.nextPassAt)) return;
    this.nextPassAt = clock.now() + PASS_EVERY_MS;
    await this.reissueTickets();
    await this.restartLanes();
  }

  private async reissueTickets(): Promise<void> {
    const { clock, publisher, observer, openCallbacks } = this.ports;
    const before = clock.now() - LOST_AFTER_MS;
    let page: TicketDraft[] = [];
    do {
      const nextPageAt = clock.now() + PAGE_EVERY_MS;
      page = await openCallbacks.overdue(before, page.at(-1), PAGE_PER_WORKER * this.workerCount());
      if (page.length === 0) return;
      // They are due now. With their old due times the tier would look far overdue, which would stop the reconciler.
      await Promise.all(page.map((draft) => publisher.ticket({ ...draft, dueAt: clock.now() })));
      observer.reconciled(page.length);
      await sleep(clock, Math.max(0, nextPageAt - clock.now()));
    } while (await this.mayRun());
  }

  private async restartLanes(): Promise<void> {
    const before = this.stalled;
    const stalled = new Map<string, StalledLane>();
    const examine = async (lane: string): Promise<void> => {
      const fingerprint = await this.lanes.stallFingerprint(lane);
      if (fingerprint === undefined) return;
      const now = this.ports.clock.now();
      const known = before.get(lane);
      const since = known?.fingerprint === fingerprint ? known.since : now;
      if (now - since < STOPPED_AFTER_MS) return void stalled.set(lane, { fingerprint, since });
      await this.lanes.restart(lane);
      this.ports.observer.reconciled(1);
    };

    await Promise.all([...before.keys()].map(examine));
    for (let seen = 0; seen < LANES_PER_PASS;) {
      const page = await this.ports.lanes.names(this.lastLane);
      this.lastLane = page.at(-1);
      if (page.length === 0) break;
      await Promise.all(page.filter((lane) => !before.has(lane)).map(examine));
      seen += page.length;
    }
    this.stalled = stalled;
  }
}
