import { describe, expect, it } from 'vitest';
import { toCsv } from '../../../../src/cli/output/csv.js';

describe('a CSV cell', () => {
  it.each([
    ['order-1001', '"order-1001"'],
    ['a,"b"', '"a,""b"""'],
    ['订单\r\n=1', '"订单\\r\\n=1"'],
    ...['=1+1', '+1', '-1', '@SUM(A1)', ' =1', '＝1'].map((formula) => [formula, `"'${formula}"`]),
    ...['007', '4200001234202603011234567890', '12E34', '3-1', '2026-03-01', 'MAR-1', 'true'].map((text) => [
      text,
      `"'${text}"`,
    ]),
  ])('holds %j as %s', (id, cell) => {
    const row = toCsv([{ id, tenant: 'shop', round: 1, reference: null }], { header: false });
    expect(row).toBe(`${cell},"shop",,,,,,1,,,,,,,\r\n`);
  });
});
