import { digest } from './ids.js';
import type { Request } from './request.js';

/**
 * Tells a repeat from a conflict. Hashes are stored, so what goes in must never change: a new field joins at the end,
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
