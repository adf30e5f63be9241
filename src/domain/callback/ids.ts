import { hash } from 'node:crypto';

export const WEBHOOK_ID_PREFIX = 'cb_';
export const EVERY_ENDPOINT = '*';
const CHILD_MARK = '~';

/** 128 bits of SHA-256, in hex. */
export function digest(content: string | Buffer): string {
  return hash('sha256', content).slice(0, 32);
}

/** The length in front keeps tenant `a` with id `bc` apart from tenant `ab` with id `c`. */
export function keyOf(tenant: string, id: string): string {
  return digest(`${tenant.length}:${tenant}${id}`);
}

export function webhookIdOf(key: string): string {
  return WEBHOOK_ID_PREFIX + key;
}

export function childId(requestId: string, endpoint: string): string {
  return requestId + CHILD_MARK + endpoint;
}

/** The keys of a fan-out's callbacks. */
export function childKeys({ tenant, id }: { tenant: string; id: string }, endpoints: string[] = []): string[] {
  return endpoints.map((endpoint) => keyOf(tenant, childId(id, endpoint)));
}

/** Returns the id that the producer gave, without the `~endpoint` that a fan-out adds to its callbacks' ids. */
export function requestIdOf(id: string): string {
  const mark = id.indexOf(CHILD_MARK);
  return mark < 0 ? id : id.slice(0, mark);
}
