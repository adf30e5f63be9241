import { HOUR, MINUTE, SECOND, START } from '../time.js';
import type { World } from '../world.js';
import { burst, outage, type TenantScenario } from './tenants.js';

const iso = (at: number) => new Date(at).toISOString();
const AT_ONCE = { answers: [], delayMs: 20 };

/** Each of these tenants meets one kind of incident. */
export const INCIDENTS: Record<string, TenantScenario> = {
  // Orders are closed unless they are paid, and the service is down while they are paid and when they fall due.
  closing: [
    0.2,
    (world, tenant) => {
      const { chance, faults, producer, time } = world;
      const [from, downMs] = [START + 10 * SECOND, chance.scale(20 * SECOND, 2 * HOUR)];
      time.at(from, () => faults.downtime(downMs));
      for (let left = chance.between(3, 20); left > 0; left--) {
        const dueAt = from + chance.between(8 * SECOND, downMs);
        // The callback is stored and scheduled, or waits for a retry, or its request is still unread.
        const [at, fields, answers] = chance.pick([
          [START + SECOND, { deliverAt: iso(dueAt) }, []],
          [START + SECOND, { ladder: [`${dueAt - START}ms`] }, [500]],
          [from + SECOND, { deliverAt: iso(dueAt) }, []],
        ] as [number, object, number[]][]);
        const { id } = producer.request(at, { tenant, ...fields }, { answers, delayMs: 20 });
        let commandAt = from + 2 * SECOND;
        const isByApi = at < from && chance.of(0.3);
        for (const action of chance.pick([
          ['cancel'],
          ['reschedule'],
          ['reschedule', 'cancel'],
          ['cancel', 'retry', 'cancel'],
        ])) {
          commandAt = chance.between(commandAt, dueAt - 2 * SECOND);
          const deliverAt = action === 'reschedule' ? iso(from + downMs + chance.scale(MINUTE, HOUR)) : undefined;
          producer[isByApi ? 'operate' : 'produce'](commandAt, { action, tenant, id, deliverAt });
        }
      }
    },
  ],

  // The merchant is down just before and just after a long time in which callbackd is down or the tenant is paused.
  unlucky: [
    0.1,
    (world, tenant) => {
      const { chance, faults, history, time } = world;
      const [from, ms] = [START + 15 * SECOND, chance.scale(3 * MINUTE, HOUR)];
      if (chance.of(0.5)) time.at(from, () => faults.downtime(ms));
      else history.faults.push({ kind: 'pause', tenant, from, to: from + ms });
      outage(world, tenant, START, from + ms + 40 * SECOND - START, 503);
      burst(world, chance.between(40, 60), () => ({ tenant, ladder: ['40s', '40s', '40s'] }));
    },
  ],

  // The tenant has more records than fit in memory, and the store takes them slowly. They are requests, tickets or
  // commands.
  flood: [0.08, flood],

  // The merchant accepts a fixed number of requests a second, and answers 429 to the others.
  overloaded: [
    0.08,
    (world, tenant) => {
      const takesPerSecond = world.chance.pick([5, 20]);
      world.history.tenants[tenant] = { takesPerSecond };
      burst(world, 15 * takesPerSecond, () => ({ tenant, ladder: ['5s', '10s'], maxAttempts: 10 }));
    },
  ],
};

function flood(world: World, tenant: string) {
  const { chance, history, producer } = world;
  const count = chance.between(250, 400);
  const kind = chance.pick(['requests', 'tickets', 'commands']);
  const dueAt = START + (kind === 'tickets' ? 30 : 6) * SECOND;
  for (let index = 0; index < count; index++) {
    const fields = { tenant, deliverAt: kind === 'requests' ? undefined : iso(dueAt) };
    const orderingKey = kind === 'requests' && index % 50 === 0 ? 'order-1' : undefined;
    const { id } = producer.request(START + SECOND, { ...fields, orderingKey }, AT_ONCE);
    if (kind !== 'commands') continue;
    const command = chance.of(0.8) ? { action: 'cancel' } : { action: 'reschedule', deliverAt: iso(START + HOUR) };
    producer.produce(START + chance.between(SECOND + 1, 3 * SECOND), { ...command, tenant, id });
  }
  // This fault excuses the flooding tenant's own lateness for as long as the store is slow, and no other tenant's.
  history.faults.push((world.slowness = { kind: 'backlog', tenant, from: START, to: START }));
  // The other tenants' records are behind several fetches of the flood.
  history.slackMs += 500;
  world.bounds = { queued: 64, running: 128 };
  world.tierBounds = { queued: 200, running: 128 };
  for (let at = START + SECOND; at < dueAt + 10 * SECOND; at += 2 * SECOND) {
    producer.request(at, { tenant: 'shop', ladder: ['3s'] }, { answers: [500], delayMs: 20 });
  }
}
