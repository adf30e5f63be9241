import { describe, expect, it } from 'vitest';
import { activitySchema, tiersSchema } from '../../../../src/modules/overview/overview.schemas.js';
import { ended, readUntil, receiver, service } from '../shared-service.js';

describe.concurrent('the overview', () => {
  it('counts a ticket that is not due yet as waiting, and not as overdue', async () => {
    await service.api.post('/v1/callbacks', { url: receiver.url('/tier'), body: {}, delay: '12m' });
    const tiers = await readUntil(
      tiersSchema,
      'tiers',
      ({ items }) => items[6].waiting && items[6].overdueSeconds === 0,
    );
    expect(tiers.items.map(({ tier }) => tier).join(' ')).toBe('5s 10s 30s 1m 2m 5m 10m 30m 1h 2h');
    expect(tiers.items[6]).toMatchObject({ topic: `${service.prefix}.retry.10m`, seconds: 600, waiting: 1 });
    expect(tiers).toMatchObject({ workers: 1, requested: { topic: `${service.prefix}.requested` } });
  });

  it('counts deliveries over time, in every window', async () => {
    await ended({ url: receiver.url('/counted'), body: {} });
    for (const [window, seconds] of Object.entries({
      '15m': 900,
      '1h': 3600,
      '6h': 21_600,
      '24h': 86_400,
      '7d': 604_800,
    })) {
      const { items, stepSeconds } = await readUntil(activitySchema, `activity?window=${window}`, (it) =>
        it.items.some(({ delivered }) => delivered > 0),
      );
      expect(items.length * stepSeconds).toBe(seconds);
    }
  });
});
