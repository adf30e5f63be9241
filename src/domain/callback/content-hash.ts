import type { Accepted, State } from './callback.js';
import { hasCredentials, maskedRequest } from '../secrets/credentials.js';
import { digest, EVERY_ENDPOINT, requestIdOf } from './ids.js';
import type { Request } from './request.js';

/** It leaves the credentials out, or a short password could be guessed against it. */
export function storedHash(request: Request): string {
  return contentHash(asProduced(hasCredentials(request) ? maskedRequest(request) : request));
}

/** Tells a repeat from a conflict. `hash` is the request's `storedHash`. */
export function isRepeat(request: Request, hash: string, stored: Accepted, { erased }: State): boolean {
  // The hash of format 1 covers the credentials.
  if (stored.hash !== hash) return hasCredentials(request) && stored.hash === contentHash(asProduced(request));
  // Credentials that have been erased, or that no key opens, can't be compared.
  if (erased || stored.sealed !== undefined) return true;
  return addressHash(request) === addressHash(stored.request);
}

/** A fan-out's callbacks have the hash of the request that they came from. */
function asProduced(request: Request): Request {
  return requestIdOf(request.id) === request.id ? request : { ...request, endpoint: EVERY_ENDPOINT };
}

function addressHash({ id, tenant, url, headers }: Request): string {
  return contentHash({ id, tenant, url, headers });
}

/**
 * Hashes are stored, so what goes in must never change: a new field joins at the end,
 * and only where it is given. Spelling, the order of keys and a default that is written out make no difference.
 */
export function contentHash(request: Request): string {
  const { ack, headers, form, metadata } = request;
  const usualType = form === undefined ? 'application/json' : 'application/x-www-form-urlencoded';
  const fields = JSON.stringify({
    reference: request.reference,
    type: request.type,
    url: request.url,
    endpoint: request.endpoint,
    method: unless('POST', request.method),
    headers: headers && sorted(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    contentType: unless(usualType, request.contentType),
    form: form?.split('&').sort(),
    policy: unless('default', request.policy),
    ladder: request.ladder,
    maxAttempts: request.maxAttempts,
    ack: ack && [ack.status?.toSorted((a, b) => a - b), ack.equals, ack.json, ack.xml, ack.ignoreCase === true],
    timeout: request.timeout,
    deliverAt: request.deliverAt,
    delay: unless(0, request.delay),
    expiresAt: request.expiresAt,
    orderingKey: request.orderingKey,
    metadata: metadata && sorted(Object.entries(metadata)),
  });
  return digest(request.body ? Buffer.concat([Buffer.from(fields), request.body]) : fields);
}

const unless = <Value>(usual: Value, value: Value | undefined): Value | undefined =>
  value === usual ? undefined : value;
const sorted = (pairs: [string, string][]): [string, string][] => pairs.sort(([a], [b]) => (a < b ? -1 : 1));
