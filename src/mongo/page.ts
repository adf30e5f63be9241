export interface Paging {
  limit: number;
  cursor?: string;
}

export interface Page<Item> {
  items: Item[];
  next: string | null;
}

/** A query that a person waits on is given up after this. */
export const SEARCH_TIME_MS = 10_000;

/** `found` holds one item more than `limit` if there is another page. */
export function pageFrom<Item>(found: Item[], limit: number, cursorAfter: (last: Item) => string): Page<Item> {
  const items = found.slice(0, limit);
  const last = items.at(-1);
  return { items, next: last !== undefined && found.length > limit ? cursorAfter(last) : null };
}
