import { expect, it } from 'vitest';
import type { Accepted, State } from '../../../src/domain/callback/callback.js';
import { contentHash, isRepeat, storedHash } from '../../../src/domain/callback/content-hash.js';
import { maskedRequest } from '../../../src/domain/secrets/credentials.js';
import type { Request } from '../../../src/domain/callback/request.js';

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
])('a request with credentials that is %s knows its repeats, also in a fan-out', (_, stored, state, expected) => {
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
});

it('a request with no credentials has the hash that it had in format 1', () => {
  const request = { id: 'pay-1', tenant: 'shop', url: 'https://shop.example/?order=1', headers: { 'X-Shop': '42' } };
  expect(storedHash(request)).toBe(contentHash(request));
});
