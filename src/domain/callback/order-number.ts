/**
 * The number by which people know an order: `5501` for `INV-5501`, `INV-2026-005501` and `INV-5501-2`. It is the last
 * run of three or more digits, or else the last run of any length, without leading zeros.
 */
export function orderNumberIn(text: string | undefined): string | undefined {
  const runs = text?.match(/\d+/g);
  return (runs?.findLast((run) => run.length >= 3) ?? runs?.at(-1))?.replace(/^0+(?=\d)/, '');
}

/** The order number that a search text asks for, if it is only a number, as in `5501` or `#5501`. */
export function searchedOrderNumber(q: string | undefined): string | undefined {
  return q !== undefined && /^#?\d+$/.test(q) ? orderNumberIn(q) : undefined;
}
