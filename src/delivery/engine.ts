import type { AcceptedCallback } from '../domain/callback/callback.js';
import { keyOf, requestIdOf } from '../domain/callback/ids.js';
import type { Input, Rejection } from '../domain/callback/input.js';
import type { Assignment, RecordHandler, RecordKind } from '../domain/ports.js';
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
import { LaneEntry } from './handlers/lane-entry.js';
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

/** How many tasks of one kind run at once: enough to fill every batch on the way. More would only queue. */
const WORKLOAD_SIZE = 1024;

type Kind = RecordKind | 'fanOut' | 'backlog';

/** Handles a record, given what it was rejected with when it was read before. */
type InputTask = (earlier: Rejection[]) => Promise<void>;

/** The entry point of delivery: it routes each request, command and ticket that is read from Kafka to its handler. */
export class Engine implements RecordHandler {
  readonly destinations: Destinations;
  readonly watermarks: Watermarks;
  readonly backlogs: BacklogRunner;
  readonly earlierRejections: EarlierRejections;
  private readonly writer: StateWriter;
  private readonly mutex = new KeyedMutex();
  /** Each kind of work has a concurrency limit of its own, so that a flood of one kind does not delay the others. */
  private readonly workloads: Record<Kind, Workload>;
  private readonly fanOuts: FanOuts;
  private readonly requests: RequestHandler;
  private readonly commands: CommandHandler;
  private readonly tickets: TicketHandler;
  private isStopping = false;

  constructor(private readonly ports: Ports) {
    const destinations = (this.destinations = new Destinations(ports));
    const watermarks = (this.watermarks = new Watermarks(ports));
    const lanes = new Lanes(ports);
    const writer = (this.writer = new StateWriter(ports, lanes));
    this.earlierRejections = new EarlierRejections(ports);
    const workload = (): Workload => new Workload(ports, WORKLOAD_SIZE);
    this.workloads = { input: workload(), ticket: workload(), fanOut: workload(), backlog: workload() };
    const { input, ticket, fanOut, backlog } = this.workloads;
    const pipelineFor = (kind: Workload): Pipeline => new Pipeline(ports, { destinations, watermarks, writer }, kind);

    const fanOuts = (this.fanOuts = new FanOuts(ports.directory, fanOut));
    const pipelines = { own: pipelineFor(input), fannedOut: pipelineFor(fanOut) };
    const laneEntry = new LaneEntry(ports, { lanes, mutex: this.mutex, watermarks, workload: input });
    this.requests = new RequestHandler(ports, { writer, pipelines, fanOuts, laneEntry, workload: input });
    this.commands = new CommandHandler(ports, writer, input);
    this.tickets = new TicketHandler(ports, writer, pipelineFor(ticket));
    const tickets = new TicketHandler(ports, writer, pipelineFor(backlog));
    this.backlogs = new BacklogRunner(ports, { destinations, watermarks, tickets, workload: backlog });
  }

  input(input: Input, record: RawRecord, assignment: Assignment): Promise<void | 'abandoned'> {
    switch (input.kind) {
      case 'request':
        return this.request(input.request, record, assignment);
      case 'command': {
        const { command } = input;
        const lock = this.mutex.lock([keyOf(command.tenant, requestIdOf(command.id))]);
        return this.locked(lock, record, assignment, (earlier) => this.commands.handle(command, record, earlier));
      }
      case 'rejection':
        return this.run(record, ([earlier]) => reject(this.ports, earlier ?? input.rejection, record));
    }
  }

  ticket(ticket: Ticket, position: RecordPosition): Promise<void> {
    return this.workloads.ticket.run(() => this.tickets.fromTier(ticket, position));
  }

  room(kind: RecordKind): number {
    return this.workloads[kind].room;
  }

  isReadyForInput(tenant: string): boolean {
    return this.fanOuts.isReadyFor(tenant);
  }

  /**
   * The pipeline checks the watermark again, for the very callback. Waiting here saves a load and a save per ticket.
   */
  isReadyForTicket({ wakeAt, dueAt, tenant = '' }: Ticket): boolean {
    return wakeAt < dueAt || this.watermarks.allows(dueAt, tenant);
  }

  /** Starts no more work that has been waiting, and resolves once other instances may take over its backlogs. */
  stopBacklogs(): Promise<void> {
    this.isStopping = true;
    const stopped = this.backlogs.stop();
    this.destinations.refuseAllWaiting();
    return stopped;
  }

  /** Call it once reading has stopped. Resolves when every attempt has been saved and its follow-up published. */
  async idle(): Promise<void> {
    for (const workload of Object.values(this.workloads)) await workload.idle();
  }

  /** Migrates an open callback of stored format 1: a parked one gets a parked ticket. Returns its destination. */
  async upgrade(callback: AcceptedCallback): Promise<string> {
    const { accepted, state } = callback;
    const destination =
      this.ports.directory.route(accepted.request, state.url)?.destination ?? nameOf(accepted.request);
    if (state.parked) await this.writer.addParkedTicket({ ...callback, state: { ...state, destination } });
    return destination;
  }

  private request(request: Request, record: RawRecord, assignment: Assignment): Promise<void | 'abandoned'> {
    const key = keyOf(request.tenant, request.id);
    const lane = laneOf(request);
    const lock = this.mutex.lock(lane === undefined ? [key] : [key, lane]);
    const made = this.fanOuts.expect(request);
    const saved = made ? (): void => (made(), lock.release()) : lock.release;
    return this.locked({ ...lock, release: saved }, record, assignment, (earlier) =>
      this.requests.handle(key, request, record, earlier, saved),
    );
  }

  /** Thousands of records can queue for one lock. After a shutdown or a rebalance they are left for the next reader. */
  private locked(lock: Lock, record: RawRecord, assignment: Assignment, task: InputTask): Promise<void | 'abandoned'> {
    const run = (): Promise<void> => this.run(record, task).then(lock.release);
    if (!lock.acquired) return run();
    return lock.acquired.then<void | 'abandoned'>(() => {
      if (!assignment.isRevoked && !this.isStopping) return run();
      lock.release();
      return 'abandoned';
    });
  }

  private run(record: RawRecord, task: InputTask): Promise<void> {
    return this.workloads.input.run(() => this.earlierRejections.of(record)?.then(task) ?? task([]));
  }
}
