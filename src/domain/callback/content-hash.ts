import type { Accepted, State } from './callback.js';
import { hasCredentials, maskedRequest } from '../secrets/credentials.js';
import { digest, EVERY_ENDPOINT, requestIdOf } from './ids.js';
import type { Request } from './request.js';

/** The hash that is stored with a request. It leaves credentials out, or it could be used to guess a short password. */
export function storedHash(request: Request): string {
  return contentHash(asProduced(hasCredentials(request) ? maskedRequest(request) : request));
}

/** Whether a request repeats the stored one, or conflicts with it. `hash` is the request's `storedHash`. */
export function isRepeat(request: Request, hash: string, stored: Accepted, { erased }: State): boolean {
  // A hash that was stored in format 1 covers the credentials too.
  if (stored.hash !== hash) return hasCredentials(request) && stored.hash === contentHash(asProduced(request));
  // Credentials that have been erased, or that no key decrypts, can't be compared.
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
 * Hashes are stored, so the input must never change for an existing request: add a new field at the end, and leave it
 * undefined unless the request gives it. Spelling, the order of keys and writing out a default do not change the hash.
 */
export function contentHash(request: Request): string {
  const { ack, headers, form, metadata } = request;
  const defaultType = form === undefined ? 'application/json' : 'application/x-www-form-urlencoded';
  const fields = JSON.stringify({
    reference: request.reference,
    type: request.type,
    url: request.url,
    endpoint: request.endpoint,
    method: unlessDefault('POST', request.method),
    headers: headers && sorted(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value])),
    contentType: unlessDefault(defaultType, request.contentType),
    form: form?.split('&').sort(),
    policy: unlessDefault('default', request.policy),
    ladder: request.ladder,
    maxAttempts: request.maxAttempts,
    ack: ack && [ack.status?.toSorted((a, b) => a - b), ack.equals, ack.json, ack.xml, ack.ignoreCase === true],
    timeout: request.timeout,
    deliverAt: request.deliverAt,
    delay: unlessDefault(0, request.delay),
    expiresAt: request.expiresAt,
    orderingKey: request.orderingKey,
    metadata: metadata && sorted(Object.entries(metadata)),
  });
  return digest(request.body ? Buffer.concat([Buffer.from(fields), request.body]) : fields);
}

const unlessDefault = <Value>(byDefault: Value, value: Value | undefined): Value | undefined =>
  value === byDefault ? undefined : value;
const sorted = (pairs: [string, string][]): [string, string][] => pairs.sort(([a], [b]) => (a < b ? -1 : 1));
