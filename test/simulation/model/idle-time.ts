import { expiryWhileDisabled } from '../../../src/domain/destination/disablement.js';
import { MINUTE, SECOND, START } from '../time.js';
import type { World } from '../world.js';
import { pauseStateAt } from './pauses.js';
import type { Stored } from './store.js';

/**
 * Returns when periodic jobs and idle fetches can next have an effect. They would be nearly all of a simulated day's
 * events, so they are suspended until a few seconds before that time.
 */
export function nextNeededAt(world: World): number {
  const { backlogs, faults, history, log, producer, store, time } = world;
  if (time.now < Math.max(faults.lastFaultEndsAt + MINUTE, START + 5 * SECOND, world.lastWriteAt + 4 * SECOND))
    return time.now;

  for (const { isSettled } of world.removals.values()) if (!isSettled) return time.now;

  let at = producer.nextAt();
  const need = (other = Infinity) => void (at = Math.min(at, other));

  for (const stored of store.open) {
    const { claimed, parked, dueAt } = stored.state;
    if (claimed || (parked === 'lane' && isLaneStopped(world, stored))) return time.now;
    if (!parked) need(dueAt);
  }
  for (const backlog of backlogs.backlogs.values()) {
    if (!pauseStateAt(world, backlog, time.now).paused) need(Math.min(backlog.dueAt, time.now));
  }
  for (const ticket of backlogs.tickets) {
    need(expiryWhileDisabled(pauseStateAt(world, ticket, time.now), ticket.parkedAt, history.health.limits.retention));
  }
  if (store.withUnpublished(1).length > 0 || store.dueForReview(1, 1, history.health.limits).length > 0)
    return time.now;
  for (const { expiresAt } of backlogs.tickets) need(expiresAt);
  for (const { to } of world.pauses) if (to > time.now) need(to);
  for (const { entries, committed } of log.partitions) {
    for (const { ticket } of entries.slice(committed)) {
      if (!ticket) return time.now;
      if (ticket.wakeAt === ticket.dueAt) need(ticket.dueAt);
    }
  }
  return at;
}

function isLaneStopped({ store }: World, { accepted }: Stored) {
  const holder = store.holders.get(accepted!.lane!.name);
  const held = holder && store.callbacks.get(holder.key)!;
  return !held || !store.open.has(held) || held.state.round !== holder.round || held.state.parked === 'lane';
}
