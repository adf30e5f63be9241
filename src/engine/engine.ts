import { keyOf, requestIdOf } from '../callback/ids.js';
import type { Input } from '../callback/input.js';
import type { Handler } from '../callback/ports.js';
import type { Place, Source } from '../callback/source.js';
import type { Ticket } from '../callback/ticket.js';
import { Destinations } from '../destinations/destinations.js';
import { laneOf } from './acceptance.js';
import { Attempts } from './attempts.js';
import { Commands } from './commands.js';
import { Lanes } from './lanes.js';
import { Path } from './path.js';
import type { Ports } from './ports.js';
import { reject } from './reject.js';
import { Requests } from './requests.js';
import { Saves } from './saves.js';
import { Tickets } from './tickets.js';
import { type Turn, Turns } from './turns.js';
import { Work } from './work.js';

/** Enough for full batches at every step of the path. More would only queue. */
const ENOUGH_WORK = 2048;

/** Where every record comes in. */
export class Engine implements Handler {
  readonly destinations: Destinations;
  private readonly turns = new Turns();
  private readonly work: Work;
  private readonly requests: Requests;
  private readonly commands: Commands;
  private readonly tickets: Tickets;

  constructor(private readonly ports: Ports) {
    this.destinations = new Destinations(ports);
    this.work = new Work(ports);
    const saves = new Saves(ports, new Lanes(ports));
    const path = new Path(ports, this.destinations, saves, new Attempts(ports, saves, this.work));
    this.requests = new Requests(ports, saves, path, this.work);
    this.commands = new Commands(ports, saves, this.work);
    this.tickets = new Tickets(ports, saves, path);
  }

  input(input: Input, source: Source): Promise<void> {
    switch (input.kind) {
      case 'request': {
        const { request } = input;
        const key = keyOf(request.tenant, request.id);
        const lane = laneOf(request);
        const turn = this.turns.take(lane === undefined ? [key] : [key, lane]);
        return this.inTurn(turn, () => this.requests.handle(key, request, source, turn.pass));
      }
      case 'command': {
        const { command } = input;
        const turn = this.turns.take([keyOf(command.tenant, requestIdOf(command.id))]);
        return this.inTurn(turn, () => this.commands.handle(command, source));
      }
      case 'rejection':
        return this.work.run(() => reject(this.ports, input.rejection, source));
    }
  }

  ticket(ticket: Ticket, place: Place): Promise<void> {
    return this.work.run(() => this.tickets.handle(ticket, place));
  }

  /** Whether to stop reading. What waits for a receiver does not count, so a slow one stops nobody. */
  busy(): boolean {
    return this.work.active - this.destinations.waiting >= ENOUGH_WORK;
  }

  /** Resolves when every attempt has been saved and followed up. */
  idle(): Promise<void> {
    return this.work.idle();
  }

  private async inTurn(turn: Turn, task: () => Promise<void>): Promise<void> {
    if (turn.coming) await turn.coming;
    await this.work.run(task);
    turn.pass();
  }
}
