import { describe, expect, it } from 'vitest';
import type { Accepted, State } from '../../../../src/domain/callback/callback.js';
import { contentHash, isRepeat, storedHash } from '../../../../src/domain/callback/content-hash.js';
import { maskedRequest } from '../../../../src/domain/secrets/credentials.js';
import type { Request } from '../../../../src/domain/callback/request.js';
import { request as requestWith, url } from '../../contract/reading.js';

const first: Request = { id: 'pay-1', tenant: 'shop', endpoint: '*', headers: { Authorization: 'one' } };
const child = (request: Request) => ({ ...request, id: 'pay-1~main', endpoint: 'main' });
const otherSecret = { ...first, headers: { Authorization: 'two' } };
const otherContent = { ...first, reference: 'order-1' };

it.each([
  ['opened', { request: first, hash: storedHash(first) }, {}, [true, false, false]],
  ['stored by format 1', { request: first, hash: contentHash(first) }, {}, [true, false, false]],
  [
    'under a lost key',
    { request: maskedRequest(first), hash: storedHash(first), sealed: 'v1' },
    {},
    [true, true, false],
  ],
  [
    'erased',
    { request: { ...first, headers: undefined }, hash: storedHash(first) },
    { erased: true },
    [true, true, false],
  ],
])(
  'a stored request with credentials that is %s recognises its repeats, also in a fan-out',
  (_, stored, state, expected) => {
    for (const as of [(request: Request) => request, child]) {
      const judge = (request: Request) =>
        isRepeat(
          as(request),
          storedHash(request),
          { ...stored, request: as(stored.request) } as Accepted,
          state as State,
        );
      expect([first, otherSecret, otherContent].map(judge)).toEqual(expected);
    }
  },
);

it('a request with no credentials has the hash that it had in format 1', () => {
  const request = { id: 'pay-1', tenant: 'shop', url: 'https://shop.example/?order=1', headers: { 'X-Shop': '42' } };
  expect(storedHash(request)).toBe(contentHash(request));
});

describe('the content hash', () => {
  const hash = (fields) => contentHash(requestWith(fields));

  it('is the same for the same content in any spelling', () => {
    expect(hash({ delay: 'PT1M', headers: { A: '1', b: '2' }, method: 'post', deliver_at: 1_800_000_000 })).toBe(
      hash({ deliverAt: '2027-01-15T16:00:00+08:00', headers: { B: 2, a: 1 }, delay: '60s', unknown: 1 }),
    );
  });

  it('differs for a request that differs in any field', () => {
    const changes = {
      reference: 'x',
      type: 'x',
      url: `${url}/`,
      method: 'PUT',
      headers: { a: 'b' },
      contentType: 'text/xml',
      body: 'paid ',
      policy: 'quick',
      ladder: ['1s'],
      maxAttempts: 2,
      ack: { equals: 'x' },
      timeout: '1s',
      deliverAt: 2e9,
      delay: '1s',
      expiresAt: 2e9,
      orderingKey: 'x',
      metadata: { a: 'b' },
    };
    const variants = [{}, { url: null, endpoint: 'x' }, { body: null, form: { a: 'b' } }, { body: null }];
    const all = [...variants, ...Object.entries(changes).map(([name, value]) => ({ [name]: value }))];
    expect(new Set(all.map(hash)).size).toBe(all.length);
  });
});
