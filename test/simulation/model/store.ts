import type { Attempt } from '../../../src/domain/callback/attempt.js';
import { type Accepted, type Callback, isOpen, type State } from '../../../src/domain/callback/callback.js';
import type { Rejection } from '../../../src/domain/callback/input.js';
import { type HealthLimits, nextReviewAt } from '../../../src/domain/destination/notices.js';
import type { Uptime } from '../../../src/domain/destination/uptime.js';
import type { LaneHolder, SaveResult, StoredHealth } from '../../../src/domain/ports.js';
import { causeOf, type RecordPosition } from '../../../src/domain/callback/record.js';
import type { TicketDraft } from '../../../src/domain/scheduling/ticket.js';
import type { Watermark } from '../../../src/domain/scheduling/watermark.js';

export interface Stored extends Callback {
  /** Identifies the save that wrote this state, so that a repeated save recognises its own write. */
  token?: object;
  /** A first claim is hidden from queries until it is loaded, exposed or saved again. */
  listed: boolean;
  log: Attempt[];
}

const compare = (a: string, b: string) => Number(a > b) - Number(a < b);
const draftOf = ({ key, stateId, accepted, state }: Stored): TicketDraft => ({
  tenant: accepted?.request.tenant,
  callback: key,
  state: stateId,
  version: state.version,
  dueAt: state.dueAt ?? 0,
});

/**
 * A model of MongoDB as the engine sees it: one document for each callback, changed atomically. The real store is
 * tested against it.
 */
export class ModelStore {
  readonly callbacks = new Map<string, Stored>();
  readonly open = new Set<Stored>();
  readonly holders = new Map<string, LaneHolder>();
  readonly queued = new Map<string, { lane: string; offset: number; waiter: LaneHolder }>();
  readonly health = new Map<string, StoredHealth>();
  uptime: Uptime | undefined;
  /** The watermarks that each instance has published. */
  readonly watermarks = new Map<string, Watermark[]>();
  private readonly rejections = new Map<string, { rejection: Rejection; place: RecordPosition }>();
  private readonly lastSlots = new Map<string, number>();

  insert(key: string, stateId: string, accepted: Accepted | undefined, state: State): Callback | undefined {
    if (!this.callbacks.has(key)) this.put({ key, stateId, accepted, state, listed: false, log: [] });
    return this.callbacks.get(key)!.stateId === stateId ? { key, stateId, accepted, state } : undefined;
  }

  load(key: string): Callback | undefined {
    const stored = this.callbacks.get(key);
    if (!stored) return undefined;
    stored.listed = true;
    return { key, stateId: stored.stateId, accepted: stored.accepted, state: stored.state };
  }

  save(callback: Callback, state: State, token: object, attempt?: Attempt): SaveResult {
    const stored = this.callbacks.get(callback.key);
    if (stored?.stateId !== callback.stateId) return 'lost';
    if (stored.state.version === callback.state.version) {
      if (attempt) stored.log.push(attempt);
      this.put(Object.assign(stored, { accepted: stored.accepted ?? callback.accepted, state, token, listed: true }));
    }
    return stored.token === token ? 'saved' : 'lost';
  }

  clearCause({ key, state }: Callback) {
    const stored = this.callbacks.get(key);
    if (stored?.state.version === state.version) stored.state = { ...stored.state, cause: undefined };
  }

  enqueue(lane: string, offset: number, waiter: LaneHolder) {
    this.queued.set(`${waiter.stateId}:${waiter.round}`, { lane, offset, waiter });
  }

  dequeue({ stateId, round }: LaneHolder) {
    this.queued.delete(`${stateId}:${round}`);
  }

  first(lane: string): LaneHolder | undefined {
    return this.queueOf(lane)[0]?.waiter;
  }

  lastOffset(lane: string) {
    return this.queueOf(lane).at(-1)?.offset ?? -1;
  }

  create(lane: string, holder: LaneHolder) {
    return !this.holders.has(lane) && !!this.holders.set(lane, holder);
  }

  swap(lane: string, from: LaneHolder, to?: LaneHolder) {
    const holder = this.holders.get(lane);
    if (holder?.key !== from.key || holder.stateId !== from.stateId || holder.round !== from.round) return;
    if (to) this.holders.set(lane, to);
    else this.holders.delete(lane);
  }

  lanes(after = '') {
    const names = [...this.queued.values()].map(({ lane }) => lane);
    return [...new Set(names)].filter((name) => name > after).sort();
  }

  overdue(before: number, after: TicketDraft | undefined, limit: number) {
    const order = (a: TicketDraft, b: TicketDraft) => a.dueAt - b.dueAt || compare(a.state, b.state);
    const drafts = this.listed(({ state }) => !state.parked && state.dueAt! < before).map(draftOf);
    return drafts
      .filter((draft) => !after || order(draft, after) > 0)
      .sort(order)
      .slice(0, limit);
  }

  ofTenant(tenant: string, after: string | undefined, limit: number) {
    return this.listed(({ accepted, stateId }) => accepted?.request.tenant === tenant && stateId > (after ?? ''))
      .map(({ key, stateId }) => ({ callback: key, state: stateId }))
      .sort((a, b) => compare(a.state, b.state))
      .slice(0, limit);
  }

  reject(eventId: string, rejection: Rejection, place: RecordPosition) {
    if (!this.rejections.has(eventId)) this.rejections.set(eventId, { rejection, place });
  }

  rejectionsOf(place: RecordPosition) {
    return [...this.rejections.values()].filter((it) => causeOf(it.place) === causeOf(place)).map((it) => it.rejection);
  }

  lastRejected(topic: string, partition: number) {
    const own = [...this.rejections.values()].filter(
      ({ place }) => place.topic === topic && place.partition === partition,
    );
    return Math.max(-1, ...own.map(({ place }) => place.offset));
  }

  dueForReview(now: number, limit: number, limits: HealthLimits) {
    const due = [...this.health.values()].filter((stored) => (nextReviewAt(stored, limits) ?? Infinity) < now);
    return due.slice(0, limit).map(({ destination }) => destination);
  }

  withUnpublished(limit: number) {
    return [...this.health.values()].filter(({ notices }) => notices?.unpublished).slice(0, limit);
  }

  saveHealth(stored: StoredHealth) {
    const revision = this.health.get(stored.destination)?.revision ?? 0;
    if (revision === stored.revision - 1) this.health.set(stored.destination, stored);
  }

  takeSlots(key: string, ratePerSecond: number, count: number, now: number) {
    const slots: number[] = [];
    while (slots.length < count) {
      const slot = Math.max(now, (this.lastSlots.get(key) ?? 0) + 1000 / ratePerSecond);
      if (slot > now + 1000) break;
      this.lastSlots.set(key, slot);
      slots.push(slot - now);
    }
    return slots;
  }

  private queueOf(lane: string) {
    return [...this.queued.values()].filter((entry) => entry.lane === lane).sort((a, b) => a.offset - b.offset);
  }

  private put(stored: Stored) {
    this.callbacks.set(stored.key, stored);
    if (isOpen(stored.state)) this.open.add(stored);
    else this.open.delete(stored);
  }

  private listed(matches: (stored: Stored) => boolean) {
    return [...this.open].filter((stored) => stored.listed && matches(stored));
  }
}
