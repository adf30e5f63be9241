import { keyOf, requestIdOf } from '../callback/ids.js';
import type { Input } from '../callback/input.js';
import type { Handler, RecordKind } from '../callback/ports.js';
import type { Place, Source } from '../callback/source.js';
import type { Ticket } from '../callback/ticket.js';
import { Destinations } from '../destinations/destinations.js';
import { laneOf } from './acceptance.js';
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

/** Where every record comes in. */
export class Engine implements Handler {
  readonly destinations: Destinations;
  private readonly turns = new Turns();
  /** Each kind has room of its own, so that a flood of one does not keep the other waiting. */
  private readonly work: Record<RecordKind, Work>;
  private readonly requests: Requests;
  private readonly commands: Commands;
  private readonly tickets: Tickets;

  constructor(private readonly ports: Ports) {
    this.destinations = new Destinations(ports);
    const { input, ticket } = (this.work = { input: new Work(ports), ticket: new Work(ports) });
    const saves = new Saves(ports, new Lanes(ports));
    this.requests = new Requests(ports, saves, new Path(ports, this.destinations, saves, input), input);
    this.commands = new Commands(ports, saves, input);
    this.tickets = new Tickets(ports, saves, new Path(ports, this.destinations, saves, ticket));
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
        return this.work.input.run(() => reject(this.ports, input.rejection, source));
    }
  }

  ticket(ticket: Ticket, place: Place): Promise<void> {
    return this.work.ticket.run(() => this.tickets.handle(ticket, place));
  }

  busy(kind: RecordKind): boolean {
    return this.work[kind].isEnough;
  }

  /** Once reading has stopped: resolves when every attempt has been saved and followed up. */
  async idle(): Promise<void> {
    await Promise.all([this.work.input.idle(), this.work.ticket.idle()]);
  }

  private inTurn({ coming, pass }: Turn, task: () => Promise<void>): Promise<void> {
    const run = (): Promise<void> => this.work.input.run(task).then(pass);
    return coming ? coming.then(run) : run();
  }
}
