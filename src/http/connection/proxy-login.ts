import { LRUCache } from 'lru-cache';
import { type Address, addressOf } from '../address.js';
import type { RawReply, Call } from '../exchange.js';
import { SendFailure } from '../failure.js';

/** This name never resolves (RFC 6761), so only the proxy itself can answer for it. */
const PROBE_HOST = 'proxy-check.invalid';
const PROBE_TIMEOUT_MS = 1500;
const KEEP_PROBE_MS = 5000;
const PROXY_REFUSES_US = 'the proxy refuses the user and password in CALLBACKD_PROXY_URL';

/**
 * Decides whether a 407 that asks for a password means that the proxy refuses our credentials. It may instead come from
 * the receiver, or be the proxy's way to forbid that one destination. In those two cases it counts as an attempt.
 */
export class ProxyLogin {
  private accepted = 0;
  /** For each origin that has got a 407, how many requests the proxy had accepted by then. */
  private readonly acceptedAtChallenge = new LRUCache<string, number>({ max: 20_000 });
  /** Probes are cached by scheme, since a proxy may treat tunnels and forwarded requests differently. */
  private readonly probes = new LRUCache<string, Promise<RawReply>>({ max: 2, ttl: KEEP_PROBE_MS });

  constructor(private readonly exchange: (call: Call) => Promise<RawReply>) {}

  /** Returns the reply as it is or, if the proxy refuses our credentials, with a failure that says so. */
  async check({ origin }: Call, reply: RawReply): Promise<RawReply> {
    if (reply.proxyLogin === 'accepted') this.accepted++;
    if (reply.proxyLogin !== 'challenged') return reply;

    const before = this.acceptedAtChallenge.get(origin.href) ?? this.accepted;
    this.acceptedAtChallenge.set(origin.href, this.accepted);
    // A proxy with an allow-list would challenge the probe too. If it has accepted other requests since this origin's
    // last 407, our credentials are good.
    if (this.accepted > before) return reply;
    const probe = await this.probe(origin.secure ? 'https' : 'http');
    if (probe.proxyLogin !== 'challenged') return reply;
    return { ...reply, statusCode: 0, failure: new SendFailure(undefined, PROXY_REFUSES_US) };
  }

  private probe(scheme: string): Promise<RawReply> {
    const known = this.probes.get(scheme);
    if (known) return known;
    const reply = this.exchange({
      ...(addressOf(`${scheme}://${PROBE_HOST}/`) as Address),
      scope: { key: '', allowNetworks: [] },
      method: 'GET',
      headers: ['host', PROBE_HOST],
      body: undefined,
      connectTimeout: PROBE_TIMEOUT_MS,
      timeout: PROBE_TIMEOUT_MS,
      maxReplyBytes: 0,
    });
    this.probes.set(scheme, reply);
    return reply;
  }
}
