import type { AttemptResult } from '../domain/callback/attempt.js';
import type { Delivery, Sender } from '../domain/ports.js';
import { type Address, addressOf } from './address.js';
import { callOf } from './call.js';
import { Dialer } from './connection/dialer.js';
import { type RawReply, type Call, Exchange, type Transport } from './exchange.js';
import { SendFailure, failureOf, NO_DESCRIPTOR } from './failure.js';
import { mayCall, networkOf } from './connection/ssrf-guard.js';
import { IdleConnections } from './connection/idle-connections.js';
import { DnsResolver } from './connection/dns-resolver.js';
import { ProxyLogin } from './connection/proxy-login.js';
import { secretsSent } from './reply/redact.js';
import { ReplyMemory } from './reply/body.js';
import { resultOf } from './reply/result.js';
import type { HttpRoute, OAuthClient } from './route.js';
import { socketLimit, SocketSlots } from './connection/sockets.js';
import { OAuthTokens } from './oauth-tokens.js';

/** Idle connections get a third of the sockets at most, so that they leave room for a burst of the API's clients. */
const IDLE_SHARE = 1 / 3;
const MAX_IDLE = 4096;

export interface SenderSettings {
  allowNetworks: readonly string[];
  proxyUrl?: string;
  /** The limit on connections to receivers. By default it is what `ulimit -n` leaves for them. */
  sockets?: number;
  /** How many bytes of memory large replies share while they are read. */
  replyMemory?: number;
}

/** Makes HTTP attempts. It does not limit how many run at once for a receiver: `Destinations` does that. */
export class HttpSender implements Sender<HttpRoute> {
  private readonly tokens = new OAuthTokens((call) => this.exchange(call));
  private readonly proxyLogin = new ProxyLogin((call) => this.exchangeOnce(call));
  private readonly transport: Transport;
  private readonly slots: SocketSlots;

  constructor(
    { allowNetworks, proxyUrl, sockets = socketLimit(), replyMemory }: SenderSettings,
    private readonly resolver = new DnsResolver(),
  ) {
    this.slots = new SocketSlots(sockets);
    this.transport = {
      idle: new IdleConnections(Math.min(Math.ceil(sockets * IDLE_SHARE), MAX_IDLE)),
      dialer: new Dialer(resolver, allowNetworks.map(networkOf), proxyUrl ? addressOf(proxyUrl)?.origin : undefined),
      memory: new ReplyMemory(replyMemory),
    };
  }

  async send(delivery: Delivery<HttpRoute>): Promise<AttemptResult> {
    const { route, policy } = delivery;
    // An attempt has one request in flight at a time, so it needs one slot. Its time-out starts once it has the slot.
    const slot = this.slots.take();
    if (slot !== true && !(await slot)) return new SendFailure(undefined, NO_DESCRIPTOR).result();
    try {
      const address = checkedAddress(route);
      if (route.oauth) return await this.sendWithToken(delivery, address, route.oauth);
      const call = callOf(delivery, address, policy.timeout);
      return resultOf(await this.exchange(call), policy.ack, secretsOf(call, route));
    } catch (error) {
      return failureOf(error).result();
    } finally {
      this.slots.release();
    }
  }

  /** Attempts in flight still finish. */
  close(): void {
    this.transport.idle.close();
    this.resolver.close();
  }

  /**
   * If a cached token turns out to be revoked, it is renewed and the request is sent again, within the same attempt.
   */
  private async sendWithToken(
    delivery: Delivery<HttpRoute>,
    address: Address,
    client: OAuthClient,
  ): Promise<AttemptResult> {
    const { ack, connectTimeout, timeout } = delivery.policy;
    const deadline = Date.now() + timeout;
    const remainingMs = (): number => Math.max(1, deadline - Date.now());
    for (let cached = this.tokens.cached(client); ; cached = undefined) {
      const token = cached ?? (await this.tokens.get(client, { connectTimeout, timeout: remainingMs() }));
      if (token instanceof SendFailure) return token.result();
      const call = callOf(delivery, address, remainingMs(), token);
      const reply = await this.exchange(call);
      if (reply.statusCode === 401) this.tokens.forget(client, token);
      if (reply.statusCode !== 401 || cached === undefined)
        return resultOf(reply, ack, secretsOf(call, delivery.route));
    }
  }

  private exchange(call: Call): Promise<RawReply> {
    const replying = this.exchangeOnce(call);
    return this.transport.dialer.proxy ? replying.then((reply) => this.proxyLogin.check(call, reply)) : replying;
  }

  private exchangeOnce(call: Call): Promise<RawReply> {
    return new Promise((resolve) => {
      new Exchange(call, this.transport, resolve).start();
      // If the exchange opens a new socket, an idle connection may have to close to stay within the limit.
      this.transport.idle.shrinkTo(this.slots.free);
    });
  }
}

/** A receiver knows more secrets than are sent to it, and its error page may print those too. */
function secretsOf(call: Call, { sharedSecrets = [] }: HttpRoute): string[] {
  return [...secretsSent(call), ...sharedSecrets];
}

function checkedAddress({ address, allowHosts, oauth, fault }: HttpRoute): Address {
  if (fault !== undefined) throw new SendFailure(undefined, fault);
  if (!address) throw new SendFailure('connection_failed', 'the address is not an http or https URL');
  checkHost(address, allowHosts);
  if (oauth) checkHost(oauth.tokenUrl, allowHosts);
  return address;
}

function checkHost({ origin: { hostname } }: Address, allowHosts: HttpRoute['allowHosts']): void {
  if (!mayCall(hostname, allowHosts))
    throw new SendFailure('blocked_address', `${hostname} is not in the tenant's allowHosts`);
}
