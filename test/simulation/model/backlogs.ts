import { idOfParked, type ParkedTicket } from '../../../src/domain/scheduling/parked-ticket.js';
import type { Addressee, Lease } from '../../../src/domain/ports.js';

const FIRST_TICKETS = 4;

const compare = (a: string, b: string) => Number(a > b) - Number(a < b);
const inOrder = (a: ParkedTicket, b: ParkedTicket) => a.parkedAt - b.parkedAt || compare(idOfParked(a), idOfParked(b));

/** A model of the parked tickets and their backlogs in MongoDB. The real store is tested against it. */
export class ModelBacklogs {
  readonly backlogs = new Map<
    string,
    Addressee & { dueAt: number; token?: number; isInUse?: boolean; additions: number }
  >();
  /** The tickets by destination, and then by id. */
  private readonly parked = new Map<string | undefined, Map<string, ParkedTicket>>();
  private tokens = 0;

  get tickets() {
    return [...this.parked.values()].flatMap((own) => [...own.values()]);
  }

  /** The real store makes `insert` and `open` as two separate writes, and so does the simulation. */
  insert(ticket: ParkedTicket) {
    const own = this.parked.get(ticket.destination) ?? new Map<string, ParkedTicket>();
    this.parked.set(ticket.destination, own);
    if (!own.has(idOfParked(ticket))) own.set(idOfParked(ticket), ticket);
  }

  open({ destination, tenant, endpoint, parkedAt }: ParkedTicket) {
    if (destination === undefined) return;
    const backlog = this.backlogs.get(destination) ?? { tenant, endpoint, dueAt: parkedAt, additions: 0 };
    this.backlogs.set(destination, { ...backlog, additions: backlog.additions + 1 });
  }

  remove(ticket: ParkedTicket) {
    this.parked.get(ticket.destination)?.delete(idOfParked(ticket));
  }

  page(destination: string, after: ParkedTicket | undefined, limit: number) {
    const later = this.of(destination).filter((ticket) => !after || inOrder(ticket, after) > 0);
    return later.sort(inOrder).slice(0, limit);
  }

  givenUp(destination: string, downMs: number, limit: number) {
    const due = this.of(destination).filter(({ giveUpAtDownMs }) => giveUpAtDownMs < downMs);
    return due.sort((a, b) => a.giveUpAtDownMs - b.giveUpAtDownMs).slice(0, limit);
  }

  expired(now: number, limit: number) {
    const due = this.tickets.filter(({ expiresAt = Infinity }) => expiresAt <= now);
    return due.sort((a, b) => a.expiresAt! - b.expiresAt!).slice(0, limit);
  }

  lease(now: number, until: number, limit: number): Lease[] {
    const due = [...this.backlogs].filter(([, { dueAt }]) => dueAt <= now).sort(([, a], [, b]) => a.dueAt - b.dueAt);
    return due.slice(0, limit).map(([destination, backlog]) => {
      const wasAbandoned = backlog.isInUse ?? false;
      const { tenant, endpoint, additions, token } = Object.assign(backlog, {
        dueAt: until,
        token: ++this.tokens,
        isInUse: true,
      });
      const found = this.page(destination, undefined, FIRST_TICKETS + 1);
      const giveUpAtDownMs = this.givenUp(destination, Infinity, 1)[0]?.giveUpAtDownMs;
      const [first, hasMore] = [found.slice(0, FIRST_TICKETS), found.length > FIRST_TICKETS];
      return { destination, tenant, endpoint, token, additions, wasAbandoned, first, hasMore, giveUpAtDownMs };
    });
  }

  renew(lease: Lease, until: number) {
    const backlog = this.heldBy(lease);
    if (backlog) backlog.dueAt = until;
    return backlog !== undefined;
  }

  release(lease: Lease, dueAt: number, isEmpty: boolean) {
    const backlog = this.heldBy(lease);
    if (isEmpty && backlog?.additions === lease.additions) this.backlogs.delete(lease.destination);
    else if (backlog) Object.assign(backlog, { dueAt, token: undefined, isInUse: false });
  }

  makeDue(tenant?: string) {
    for (const backlog of this.backlogs.values()) {
      if (backlog.tenant === (tenant ?? backlog.tenant)) Object.assign(backlog, { dueAt: 0, token: undefined });
    }
  }

  private of(destination: string) {
    return [...(this.parked.get(destination)?.values() ?? [])];
  }

  private heldBy({ destination, token }: Lease) {
    const backlog = this.backlogs.get(destination);
    return backlog?.token === token ? backlog : undefined;
  }
}
