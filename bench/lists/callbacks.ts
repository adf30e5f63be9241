import { randomUUID } from 'node:crypto';
import type { AttemptResult } from '../../src/domain/callback/attempt.js';
import type { Accepted, AcceptedCallback } from '../../src/domain/callback/callback.js';
import { HOUR } from '../../src/domain/text/duration.js';
import { digest, keyOf } from '../../src/domain/callback/ids.js';
import { attempted, claimed, draftState } from '../../src/domain/callback/lifecycle.js';
import { definePolicy } from '../../src/domain/policy/presets.js';
import type { Store } from '../../src/domain/ports.js';

export const TENANTS = 2000;
const IN_FLIGHT = 2000;
const POLICY = definePolicy('default', { ladder: [24 * HOUR], maxAttempts: 22 });
const BODY = Buffer.from(JSON.stringify({ order: 1001, amount: '10.10', padding: 'x'.repeat(200) }));

/** The status of each reply that a callback gets. */
type Replies = number[];

/** `large` has a fifth of all callbacks, and no refunds. `outage` has a tenth, and all of them have failed. */
function tenantOf(n: number): string {
  return n % 5 === 0 ? 'large' : n % 10 === 1 ? 'outage' : `shop-${Math.floor(n / 10) % TENANTS}`;
}

export function requestOf(n: number): Accepted['request'] {
  const tenant = tenantOf(n);
  const type = n % 10_000 === 7 ? 'dispute.opened' : n % 5 === 2 ? 'refund.succeeded' : 'payment.succeeded';
  // A reference in no order is the dearest kind for its index.
  const reference = `order-${parseInt(digest(String(n)).slice(0, 10), 16)}`;
  const url = `https://${tenant}.example/notify?order=${n}`;
  // Half of the large tenant's callbacks go to endpoints, and one of those is seldom used.
  const address = n % 10 !== 0 ? { url } : { endpoint: n % 10_000 === 0 ? 'audit' : 'orders' };
  return { id: `pay-${n}`, tenant, reference, type, ...address, body: BODY };
}

export function mixedReplies(n: number): Replies {
  return tenantOf(n) === 'outage' ? [410] : n % 101 === 0 ? [500] : [200];
}

/** Makes the saves that a worker makes, through the real store, for the callbacks numbered `from` up to `to`. */
export async function store(
  callbacks: Store,
  [from, to]: [number, number],
  repliesOf: (n: number) => Replies,
  timeOf: (n: number) => number = Date.now,
): Promise<void> {
  let next = from;
  const work = async (): Promise<void> => {
    for (let n = next++; n < to; n = next++) await storeOne(callbacks, n, repliesOf(n), timeOf(n));
  };
  await Promise.all(Array.from({ length: IN_FLIGHT }, work));
}

async function storeOne(callbacks: Store, n: number, replies: Replies, requestedAt: number): Promise<void> {
  const request = requestOf(n);
  const accepted = { request, bodyBytes: BODY.length, hash: randomUUID(), policy: POLICY, requestedAt };
  // One that stays open is not yet due, and any other ended when it was requested.
  const now = replies.at(-1) === 500 ? Date.now() : requestedAt;
  const moment = { cause: `requested:0:${n}:${requestedAt}`, now };
  const key = keyOf(request.tenant, request.id);
  let callback: AcceptedCallback = { key, stateId: '', accepted, state: draftState(accepted, moment.now) };

  for (const [index, statusCode] of replies.entries()) {
    const claim = claimed(callback, { host: `${request.tenant}.example`, destination: request.tenant }, moment);
    if (index === 0) callback.stateId = (await callbacks.insert(key, accepted, claim))!.stateId;
    else await callbacks.save(callback, claim);
    callback = { ...callback, state: claim };

    const reply = { statusCode, response: 'ok' };
    const error = statusCode === 200 ? undefined : ('bad_status' as const);
    const result: AttemptResult = error
      ? { kind: 'refused', reply, error, detail: '' }
      : { kind: 'acknowledged', reply };
    const attempt = {
      round: 1,
      number: index + 1,
      url: request.url ?? 'https://large.example/orders',
      startedAt: moment.now,
      durationMs: 20,
      ...reply,
      error,
    };
    const state = attempted(callback, attempt, result, moment, 0);
    if ((await callbacks.save(callback, state, attempt)) !== 'saved') throw new Error(`${request.id} was not saved`);
    callback = { ...callback, state };
  }
}
