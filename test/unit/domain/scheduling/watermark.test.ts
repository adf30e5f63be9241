import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { CombinedWatermark, watermarkOf } from '../../../../src/domain/scheduling/watermark.js';

const mark = (partition: string, time: number, holds: any[] = []) => ({ partition, time, holds });

describe('the combined watermark', () => {
  it('allows an attempt once every partition is within 2 s of its due time', () => {
    const combined = new CombinedWatermark(['a', 'b'], [mark('a', 9000), mark('b', 8000), mark('b', 1000)]);
    expect([combined.allows(10_000, 'shop'), combined.allows(10_001, 'shop')]).toEqual([true, false]);
  });

  it.each([
    ['a partition has no watermark', ['a', 'b']],
    ['the partitions are not known yet', []],
  ])('allows nothing while %s', (_, partitions) => {
    expect(new CombinedWatermark(partitions, [mark('a', 9000)]).allows(5000, 'shop')).toBe(false);
  });

  it('holds back only the request, or the tenant, whose commands are still to be applied', () => {
    const holds = [
      { tenant: 'shop', id: 'pay-1', time: 1000 },
      { tenant: 'flood', time: 1000 },
    ];
    const combined = new CombinedWatermark(['a'], [mark('a', 9000, holds)]);
    const asked = [
      ['shop', 'pay-1'],
      ['shop', 'pay-2'],
      ['flood', 'pay-2'],
      ['other', 'pay-1'],
    ];
    expect(asked.map(([tenant, id]) => combined.allows(5000, tenant, id))).toEqual([false, true, false, true]);
    expect(combined.allows(3000, 'shop', 'pay-1')).toBe(true);
  });

  it("holds back all of a fan-out's callbacks for a command on the fan-out, and only one for a command on that one", () => {
    const holds = ['whole', 'part~ledger'].map((id) => ({ tenant: 'shop', id, time: 1000 }));
    const combined = new CombinedWatermark(['a'], [mark('a', 9000, holds)]);
    const allowed = ['whole~ledger', 'part~ledger', 'part~mail'].map((id) => combined.allows(5000, 'shop', id));
    expect(allowed).toEqual([false, false, true]);
  });
});

describe("a partition's watermark", () => {
  it('stays small with a hundred thousand commands of one tenant, and holds back no other', () => {
    const holds = Array.from({ length: 100_000 }, (_, n) => ({ tenant: 'flood', id: `pay-${n}`, time: 1000 + n }));
    expect(watermarkOf('a', 500_000, holds)).toEqual(mark('a', 500_000, [{ tenant: 'flood', time: 1000 }]));
  });

  it('never allows what an unapplied command should hold back, however many holds it has to leave out', () => {
    const property = fc.property(
      fc.integer({ min: 1, max: 3000 }),
      fc.integer({ min: 1, max: 3000 }),
      (count, tenants) => {
        const holds = Array.from({ length: count }, (_, n) => ({
          tenant: `t${n % tenants}`,
          id: `pay-${n}`,
          time: (n * 7919) % 10_000,
        }));
        const watermark = watermarkOf('a', 8000, holds);
        const combined = new CombinedWatermark(['a'], [watermark]);
        expect(watermark.holds.length).toBeLessThanOrEqual(1000);
        expect(holds.filter(({ tenant, id, time }) => combined.allows(time + 2001, tenant, id))).toEqual([]);
      },
    );
    fc.assert(property, { seed: 1, numRuns: 40 });
  });
});
