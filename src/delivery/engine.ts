import type { AcceptedCallback } from '../domain/callback/callback.js';
import { keyOf, requestIdOf } from '../domain/callback/ids.js';
import type { Input, Rejection } from '../domain/callback/input.js';
import type { RecordHandler, RecordKind } from '../domain/ports.js';
import { nameOf } from '../domain/tenant/registration.js';
import type { Request } from '../domain/callback/request.js';
import type { RecordPosition, RawRecord } from '../domain/callback/record.js';
import type { Ticket } from '../domain/scheduling/ticket.js';
import { Destinations } from './destinations/destinations.js';
import { laneOf } from './handlers/acceptance.js';
import { BacklogRunner } from './jobs/backlog-runner.js';
import { CommandHandler } from './handlers/command-handler.js';
import { EarlierRejections } from './handlers/earlier-rejections.js';
import { FanOuts } from './handlers/fan-outs.js';
import { KeyedMutex, type Lock } from './pipeline/keyed-mutex.js';
import { Lanes } from './pipeline/lanes.js';
import { Pipeline } from './pipeline/pipeline.js';
import type { Ports } from './ports.js';
import { reject } from './handlers/reject.js';
import { RequestHandler } from './handlers/request-handler.js';
import { StateWriter } from './pipeline/state-writer.js';
import { TicketHandler } from './handlers/ticket-handler.js';
import { Watermarks } from './pipeline/watermarks.js';
import { Workload } from './pipeline/workload.js';

/** Enough for full batches at every step of the path. More would only queue. */
const ROOM = 1024;

type Kind = RecordKind | 'fanOut' | 'backlog';

/** Handles a record, given what it was rejected with when it was read before. */
type InputTask = (earlier: Rejection[]) => Promise<void>;

/** Where every record comes in. */
export class Engine implements RecordHandler {
  readonly destinations: Destinations;
  readonly watermarks: Watermarks;
  readonly backlogs: BacklogRunner;
  readonly earlierRejections: EarlierRejections;
  private readonly saves: StateWriter;
  private readonly mutex = new KeyedMutex();
  /** Each kind of work has room of its own, so that a flood of one does not keep the others waiting. */
  private readonly workloads: Record<Kind, Workload>;
  private readonly fanOuts: FanOuts;
  private readonly requests: RequestHandler;
  private readonly commands: CommandHandler;
  private readonly tickets: TicketHandler;

  constructor(private readonly ports: Ports) {
    const destinations = (this.destinations = new Destinations(ports));
    const watermarks = (this.watermarks = new Watermarks(ports));
    const saves = (this.saves = new StateWriter(ports, new Lanes(ports)));
    this.earlierRejections = new EarlierRejections(ports);
    const workload = (): Workload => new Workload(ports, ROOM);
    this.workloads = { input: workload(), ticket: workload(), fanOut: workload(), backlog: workload() };
    const { input, ticket, fanOut, backlog } = this.workloads;
    const pathFor = (kind: Workload): Pipeline => new Pipeline(ports, { destinations, watermarks, saves }, kind);

    const fanOuts = (this.fanOuts = new FanOuts(ports.directory, fanOut));
    const paths = { own: pathFor(input), fannedOut: pathFor(fanOut) };
    this.requests = new RequestHandler(ports, { saves, paths, fanOuts, workload: input });
    this.commands = new CommandHandler(ports, saves, input);
    this.tickets = new TicketHandler(ports, saves, pathFor(ticket));
    const tickets = new TicketHandler(ports, saves, pathFor(backlog));
    this.backlogs = new BacklogRunner(ports, { destinations, watermarks, tickets, workload: backlog });
  }

  input(input: Input, source: RawRecord): Promise<void> {
    switch (input.kind) {
      case 'request':
        return this.request(input.request, source);
      case 'command': {
        const { command } = input;
        const lock = this.mutex.lock([keyOf(command.tenant, requestIdOf(command.id))]);
        return this.locked(lock, source, (earlier) => this.commands.handle(command, source, earlier));
      }
      case 'rejection':
        return this.run(source, ([earlier]) => reject(this.ports, earlier ?? input.rejection, source));
    }
  }

  ticket(ticket: Ticket, place: RecordPosition): Promise<void> {
    return this.workloads.ticket.run(() => this.tickets.fromTier(ticket, place));
  }

  room(kind: RecordKind): number {
    return this.workloads[kind].room;
  }

  isReadyForInput(tenant: string): boolean {
    return this.fanOuts.isReadyFor(tenant);
  }

  /** The path checks this again, and more exactly. Waiting here saves a load and a save for each ticket. */
  isReadyForTicket({ wakeAt, dueAt, tenant = '' }: Ticket): boolean {
    return wakeAt < dueAt || this.watermarks.allows(dueAt, tenant);
  }

  /** Stops sending parked callbacks, and resolves once other instances may take their backlogs. */
  stopBacklogs(): Promise<void> {
    const stopped = this.backlogs.stop();
    this.destinations.turnAwayAll();
    return stopped;
  }

  /** Once reading has stopped: resolves when every attempt has been saved and followed up. */
  async idle(): Promise<void> {
    for (const workload of Object.values(this.workloads)) await workload.idle();
  }

  /** Gives an open callback of format 1 what format 2 needs, and returns its destination. */
  async upgrade(callback: AcceptedCallback): Promise<string> {
    const { accepted, state } = callback;
    const destination =
      this.ports.directory.route(accepted.request, state.url)?.destination ?? nameOf(accepted.request);
    if (state.parked) await this.saves.addParkedTicket({ ...callback, state: { ...state, destination } });
    return destination;
  }

  private request(request: Request, source: RawRecord): Promise<void> {
    const key = keyOf(request.tenant, request.id);
    const lane = laneOf(request);
    const lock = this.mutex.lock(lane === undefined ? [key] : [key, lane]);
    const made = this.fanOuts.expect(request);
    const saved = made ? (): void => (made(), lock.release()) : lock.release;
    return this.locked({ ...lock, release: saved }, source, (earlier) =>
      this.requests.handle(key, request, source, earlier, saved),
    );
  }

  private locked({ acquired, release }: Lock, source: RawRecord, task: InputTask): Promise<void> {
    const run = (): Promise<void> => this.run(source, task).then(release);
    return acquired ? acquired.then(run) : run();
  }

  private run(source: RawRecord, task: InputTask): Promise<void> {
    return this.workloads.input.run(() => this.earlierRejections.of(source)?.then(task) ?? task([]));
  }
}
