import type { TicketDraft } from '../../domain/scheduling/ticket.js';
import { sleep } from '../../runtime/clock.js';
import { Lanes } from '../pipeline/lanes.js';
import type { Ports } from '../ports.js';

const MEND_EVERY_MS = 20_000;
/** Tickets that were merely late get this long to be handled before they are taken for lost. */
const SETTLE_MS = 10_000;
const LOST_AFTER_MS = 60_000;
/** Longer than a ticket can be overdue while it is calm. */
const STOPPED_AFTER_MS = 35_000;
const PAGE = 500;
const BETWEEN_PAGES_MS = 200;
const LANES_A_PASS = 10_000;

interface Suspect {
  standstill: string;
  since: number;
}

/**
 * Mends what Kafka lost, such as a deleted tier or a reset offset, from what MongoDB knows. It only publishes tickets,
 * so two at once do no harm. In normal running it finds nothing.
 */
export class Reconciler {
  private readonly lanes: Lanes;
  private nextPassAt = 0;
  private calmSince: number | undefined;
  private lastLane: string | undefined;
  /** The lanes that stood still in the last pass. One look can't tell a stop from the moment between two turns. */
  private suspects = new Map<string, Suspect>();

  /** `calm` says that this instance is the one to mend, and that no tier is far overdue. */
  constructor(
    private readonly ports: Ports,
    private readonly calm: () => Promise<boolean>,
  ) {
    this.lanes = new Lanes(ports);
  }

  /** Call it every few seconds. */
  async look(): Promise<void> {
    const { clock } = this.ports;
    const since = this.calmSince;
    this.calmSince = undefined;
    if (!(await this.calm())) return;
    this.calmSince = since ?? clock.now();
    if (clock.now() < Math.max(this.calmSince + SETTLE_MS, this.nextPassAt)) return;
    this.nextPassAt = clock.now() + MEND_EVERY_MS;
    await this.mendTickets();
    await this.mendLanes();
  }

  private async mendTickets(): Promise<void> {
    const { clock, log, observer, openCallbacks } = this.ports;
    const before = clock.now() - LOST_AFTER_MS;
    let page: TicketDraft[] = [];
    do {
      page = await openCallbacks.overdue(before, page.at(-1), PAGE);
      if (page.length === 0) return;
      // Dated now, or the tier would show as overdue by the length of the loss, and that would end the calm.
      await Promise.all(page.map((draft) => log.ticket({ ...draft, dueAt: clock.now() })));
      observer.reconciled(page.length);
      await sleep(clock, BETWEEN_PAGES_MS);
    } while (await this.calm());
  }

  private async mendLanes(): Promise<void> {
    const before = this.suspects;
    const suspects = new Map<string, Suspect>();
    const examine = async (lane: string): Promise<void> => {
      const standstill = await this.lanes.standstill(lane);
      if (standstill === undefined) return;
      const now = this.ports.clock.now();
      const known = before.get(lane);
      const since = known?.standstill === standstill ? known.since : now;
      if (now - since < STOPPED_AFTER_MS) return void suspects.set(lane, { standstill, since });
      await this.lanes.advance(lane);
      this.ports.observer.reconciled(1);
    };

    await Promise.all([...before.keys()].map(examine));
    for (let seen = 0; seen < LANES_A_PASS;) {
      const page = await this.ports.openCallbacks.lanes(this.lastLane);
      this.lastLane = page.at(-1);
      if (page.length === 0) break;
      await Promise.all(page.filter((lane) => !before.has(lane)).map(examine));
      seen += page.length;
    }
    this.suspects = suspects;
  }
}
