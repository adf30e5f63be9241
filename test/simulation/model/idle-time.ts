import { MINUTE, SECOND, START } from '../time.js';
import type { World } from '../world.js';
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

  const isPaused = (tenant: string) =>
    history.faults.some((it) => it.kind === 'pause' && it.tenant === tenant && it.from < time.now && time.now < it.to);
  let at = producer.nextAt();
  const need = (other = Infinity) => void (at = Math.min(at, other));

  for (const stored of store.open) {
    const { claimed, parked, dueAt } = stored.state;
    if (claimed || (parked === 'lane' && isLaneStopped(world, stored))) return time.now;
    if (!parked) need(dueAt);
  }
  for (const { tenant, dueAt } of backlogs.backlogs.values()) if (!isPaused(tenant)) need(Math.min(dueAt, time.now));
  for (const { expiresAt } of backlogs.tickets) need(expiresAt);
  for (const { kind, to } of history.faults) if (kind === 'pause' && to > time.now) need(to);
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
