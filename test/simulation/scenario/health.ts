import { HOUR, MINUTE, SECOND, START } from '../time.js';
import type { World } from '../world.js';
import { outage, type TenantScenario } from './tenants.js';

export const GLOBAL_PAUSE_SHARE = 0.12;

export function globalPauses({ chance, history }: World) {
  for (let from = START + chance.scale(1, 40 * SECOND), left = chance.between(1, 2); left > 0; left--) {
    const to = from + chance.scale(100, HOUR);
    history.faults.push({ kind: 'pause', from, to });
    from = to + chance.scale(100, MINUTE);
  }
}

/**
 * An endpoint fails for long enough to be announced and disabled, perhaps twice, while orders keep coming. In between,
 * callbackd may be down or paused for longer than either limit. The short limits apply to the other tenants too.
 */
export const ABANDONED: TenantScenario = [
  0.15,
  (world, tenant) => {
    const { chance, faults, history, producer, time } = world;
    const retention = chance.pick([MINUTE, Infinity]);
    history.health.limits = { failingAfter: 30 * SECOND, disableAfter: 70 * SECOND, retention };
    history.tenants[tenant] = { endpoints: ['ledger'] };

    const [from, awayMs] = [START + 10 * SECOND, chance.pick([0, chance.scale(MINUTE, HOUR)])];
    const away = awayMs > 0 && chance.pick(['downtime', 'global pause', 'own pause']);
    if (away === 'downtime') time.at(from, () => faults.downtime(awayMs));
    else if (away) {
      history.faults.push({
        kind: 'pause',
        tenant: away === 'own pause' ? tenant : undefined,
        from,
        to: from + awayMs,
      });
    }

    const failsForMs = chance.between(20 * SECOND, 3 * MINUTE);
    outage(world, tenant, START, awayMs + failsForMs, chance.pick([500, 500, 410, 503, 'refuse']));
    for (let ms = SECOND; ms < failsForMs + 10 * SECOND; ms += chance.between(SECOND, 6 * SECOND)) {
      const at = START + ms < from ? START + ms : START + ms + awayMs;
      producer.request(at, { tenant, endpoint: 'ledger', ladder: ['20s', '1m', '3m'] }, { answers: [], delayMs: 20 });
    }
  },
];
