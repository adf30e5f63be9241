import type { Answer } from '../model/receivers.js';
import { HOUR, MINUTE, SECOND, START } from '../time.js';
import type { World } from '../world.js';

export function burst({ chance, producer }: World, count: number, fields: (index: number) => object, delayMs = 20) {
  const spanMs = chance.scale(1, 3 * SECOND);
  for (let index = 0; index < count; index++) {
    producer.request(START + SECOND + chance.between(0, spanMs), fields(index), { answers: [], delayMs });
  }
}

export function outage({ history, receivers }: World, tenant: string, from: number, ms: number, answer: Answer) {
  // After a time of 429s the pace starts again from one a second, so recovery takes 10 s longer.
  history.faults.push({ kind: 'receiver', tenant, from, to: from + ms + (answer === 429 ? 10 * SECOND : 0) });
  receivers.outages.push({ tenant, from, to: from + ms, answer });
}

/** The share of the seeds in which the tenant takes part, and the function that sets up what it does. */
export type TenantScenario = [share: number, setUp: (world: World, tenant: string) => void];

/** Each of these tenants tests one guarantee. They all call the same host. */
export const TENANTS: Record<string, TenantScenario> = {
  shop: [1, () => {}],
  rated: [
    0.15,
    (world, tenant) => {
      const ratePerSecond = world.chance.pick([0.5, 5, 20, 50]);
      world.history.tenants[tenant] = { ratePerSecond };
      burst(world, Math.ceil(5 + ratePerSecond * world.chance.between(1, 4)), () => ({ tenant }));
    },
  ],
  narrow: [
    0.15,
    (world, tenant) => {
      world.history.tenants[tenant] = { concurrency: world.chance.between(1, 4) };
      burst(world, world.chance.between(5, 30), () => ({ tenant }), world.chance.pick([20, 500, 3000]));
    },
  ],
  paused: [
    0.25,
    ({ chance, history }, tenant) => {
      for (let from = START + chance.scale(1, 10 * SECOND), left = chance.between(1, 3); left > 0; left--) {
        const to = from + chance.scale(100, 2 * HOUR);
        history.faults.push({ kind: 'pause', tenant, from, to });
        from = to + chance.scale(100, MINUTE);
      }
    },
  ],
  down: [
    0.2,
    (world, tenant) => {
      const { chance } = world;
      const ms = chance.pick([MINUTE, chance.scale(SECOND, HOUR)]);
      outage(world, tenant, START + chance.between(0, 2 * SECOND), ms, chance.pick(['hang', 'refuse', 503, 429]));
      const ladder = chance.pick([undefined, ['5s', '30s', '2m']]);
      const expiresAt = chance.of(0.3) ? new Date(START + chance.between(5 * SECOND, ms + 5 * SECOND)) : undefined;
      burst(world, chance.scale(5, 80), () => ({ tenant, ladder, expiresAt: expiresAt?.toISOString() }));
    },
  ],
  // This many receivers that hang fill the whole bulkhead for slow destinations.
  crowd: [
    0.004,
    (world, tenant) => {
      const hosts = world.chance.pick([80, 1000]);
      outage(world, tenant, START, MINUTE, 'hang');
      burst(world, 2600, (index) => ({ tenant, url: `http://host-${index % hosts}.example/`, ladder: ['1m'] }));
    },
  ],
};
