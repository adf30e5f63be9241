import type { TicketDraft } from '../callback/ticket.js';
import type { Ports } from './ports.js';

export const RESUME_EVERY_MS = 1000;
/** For each tenant and endpoint, each time. */
const PAGE = 500;
/** After the last page, the time that its tickets get to unpark their callbacks before it starts over. */
const REST_MS = 5000;

interface Progress {
  after?: TicketDraft;
  restUntil?: number;
}

/** Publishes tickets, paced, for callbacks that were parked by a pause that is over. */
export class Resumes {
  private progress = new Map<string, Progress>();

  constructor(private readonly ports: Pick<Ports, 'backlog' | 'clock' | 'directory' | 'log'>) {}

  async look(): Promise<void> {
    const { backlog, clock, directory, log } = this.ports;
    const resumed = (await backlog.pauses()).filter((addressee) => !directory.isPaused(addressee));
    const entries = resumed.map(async (addressee): Promise<[string, Progress]> => {
      const name = JSON.stringify([addressee.tenant, addressee.endpoint]);
      const { after, restUntil = 0 } = this.progress.get(name) ?? {};
      if (clock.now() < restUntil) return [name, { restUntil }];
      const page = await backlog.paused(addressee, after, PAGE);
      // Spread over the second, and dated now, so that they do not show as overdue by the length of the pause.
      const dueAt = (index: number): number => clock.now() + Math.floor((index * RESUME_EVERY_MS) / PAGE);
      await Promise.all(page.map((draft, index) => log.ticket({ ...draft, dueAt: dueAt(index) })));
      return [name, page.length < PAGE ? { restUntil: clock.now() + REST_MS } : { after: page.at(-1) }];
    });
    this.progress = new Map(await Promise.all(entries));
  }
}
