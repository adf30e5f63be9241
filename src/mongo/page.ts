export interface Paging {
  limit: number;
  cursor?: string;
}

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

/** The time limit of a query that an API call waits for. */
export const SEARCH_TIME_MS = 10_000;

/** The query must ask for `limit + 1` items. The extra one only shows that there is another page. */
export function pageFrom<Item>(found: Item[], limit: number, cursorAfter: (last: Item) => string): Page<Item> {
  const items = found.slice(0, limit);
  const last = items.at(-1);
  return { items, next: last !== undefined && found.length > limit ? cursorAfter(last) : null };
}
