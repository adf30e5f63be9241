import { LRUCache } from 'lru-cache';
import { type Address, addressOf } from '../address.js';
import type { Answer, Call } from '../exchange.js';
import { SendFailure } from '../failure.js';

/** A name that never resolves (RFC 6761), so that only the proxy itself can answer for it. */
const PROBE_HOST = 'proxy-check.invalid';
const PROBE_TIMEOUT_MS = 1500;
const KEEP_PROBE_MS = 5000;
const PROXY_REFUSES_US = 'the proxy refuses the user and password in CALLBACKD_PROXY_URL';

/**
 * Tells whether a 407 that asks for a password means that the proxy refuses ours. It may instead be the receiver's own,
 * which the proxy has passed on, or the proxy's way to forbid that one destination. Those spend an attempt.
 */
export class ProxyLogin {
  private accepted = 0;
  /** For each origin that has got a 407, how many requests the proxy had accepted by then. */
  private readonly acceptedAtChallenge = new LRUCache<string, number>({ max: 20_000 });
  /** By scheme, as a proxy may treat tunnels and forwarded requests differently. */
  private readonly probes = new LRUCache<string, Promise<Answer>>({ max: 2, ttl: KEEP_PROBE_MS });

  constructor(private readonly exchange: (call: Call) => Promise<Answer>) {}

  /** The same answer or, if the fault is ours, one that says so. */
  async judge({ origin }: Call, answer: Answer): Promise<Answer> {
    if (answer.proxyLogin === 'accepted') this.accepted++;
    if (answer.proxyLogin !== 'challenged') return answer;

    const before = this.acceptedAtChallenge.get(origin.href) ?? this.accepted;
    this.acceptedAtChallenge.set(origin.href, this.accepted);
    // A proxy with an allow-list challenges the probe too, but has served others since this origin's last 407.
    if (this.accepted > before) return answer;
    const probe = await this.probe(origin.secure ? 'https' : 'http');
    if (probe.proxyLogin !== 'challenged') return answer;
    return { ...answer, statusCode: 0, failure: new SendFailure(undefined, PROXY_REFUSES_US) };
  }

  private probe(scheme: string): Promise<Answer> {
    const known = this.probes.get(scheme);
    if (known) return known;
    const answer = this.exchange({
      ...(addressOf(`${scheme}://${PROBE_HOST}/`) as Address),
      scope: { key: '', allowNetworks: [] },
      method: 'GET',
      headers: ['host', PROBE_HOST],
      body: undefined,
      connectTimeout: PROBE_TIMEOUT_MS,
      timeout: PROBE_TIMEOUT_MS,
      maxReplyBytes: 0,
    });
    this.probes.set(scheme, answer);
    return answer;
  }
}
