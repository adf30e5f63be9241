import { REQUESTED } from '../model/log.js';
import { HOUR, MINUTE, SECOND, START } from '../time.js';
import type { World } from '../world.js';

export const REMOVAL_SHARE = 0.15;

/**
 * A tenant is removed while its callbacks are waiting in every possible way, or are still unread. More requests and
 * retries follow the removal.
 */
export function removedTenant(world: World, tenant: string) {
  const { chance, faults, history, log, producer, removals, time } = world;
  const at = START + chance.between(3 * SECOND, 30 * SECOND);
  history.tenants[tenant] = { removedAt: at };
  if (chance.of(0.5)) history.faults.push({ kind: 'pause', tenant, from: START, to: at });
  if (chance.of(0.3)) time.at(at - 2 * SECOND, () => faults.downtime(chance.scale(5 * SECOND, 10 * MINUTE)));
  time.at(at, () => {
    removals.set(tenant, { at, ends: log.of(REQUESTED).map(({ entries }) => entries.length) });
    world.wake();
  });

  for (let left = chance.between(5, 25); left > 0; left--) {
    const [fields, answers] = chance.pick([
      [{}, []],
      [{ delay: '3h' }, []],
      [{ ladder: ['5h'] }, [500]],
      [{ ladder: ['2s'], maxAttempts: 9 }, [500, 500, 500, 500, 500, 500]],
      [{ ladder: ['1h'], orderingKey: 'order-1' }, [500]],
    ] as [object, number[]][]);
    const beforeMs = chance.scale(1, at - START - SECOND);
    const writtenAt = chance.of(0.8) ? at - beforeMs : at + chance.scale(1, MINUTE);
    const { id } = producer.request(writtenAt, { tenant, ...fields }, { answers, delayMs: chance.pick([20, 3000]) });
    if (writtenAt < at && chance.of(0.2)) producer.produce(at + chance.scale(1, HOUR), { action: 'retry', tenant, id });
  }
}
