import type { AttemptResult } from '../callback/attempt.js';
import type { Delivery, Sender } from '../callback/ports.js';
import { type Address, addressOf } from './address.js';
import { callOf } from './call.js';
import { Dialer } from './dialer.js';
import { type Answer, type Call, Exchange } from './exchange.js';
import { Failure, failureOf } from './failure.js';
import { mayCall, networkOf } from './guard.js';
import { IdleConnections } from './idle-connections.js';
import { Names } from './names.js';
import { resultOf } from './reply.js';
import type { HttpRoute, OAuthClient } from './route.js';
import { Tokens } from './tokens.js';

export interface SenderSettings {
  allowNetworks: readonly string[];
  proxyUrl?: string;
}

/** Makes one HTTP attempt at a time for each caller. How many run at once is the destinations' business. */
export class HttpSender implements Sender<HttpRoute> {
  private readonly idle = new IdleConnections();
  private readonly tokens = new Tokens((call) => this.exchange(call));
  private readonly dialer: Dialer;

  constructor(
    { allowNetworks, proxyUrl }: SenderSettings,
    private readonly names = new Names(),
  ) {
    this.dialer = new Dialer(names, allowNetworks.map(networkOf), proxyUrl ? addressOf(proxyUrl)?.origin : undefined);
  }

  async send(delivery: Delivery<HttpRoute>): Promise<AttemptResult> {
    const { route, policy } = delivery;
    try {
      const address = permitted(route);
      if (route.oauth) return await this.sendWithToken(delivery, address, route.oauth);
      const call = callOf(delivery, address, policy.timeout);
      return resultOf(await this.exchange(call), policy.ack, call.headers);
    } catch (error) {
      return failureOf(error).result();
    }
  }

  /** Attempts in flight still finish. */
  close(): void {
    this.idle.close();
    this.names.close();
  }

  /** A token that was revoked before its time is renewed, and spends no attempt. */
  private async sendWithToken(
    delivery: Delivery<HttpRoute>,
    address: Address,
    client: OAuthClient,
  ): Promise<AttemptResult> {
    const { ack, connectTimeout, timeout } = delivery.policy;
    const deadline = Date.now() + timeout;
    const left = (): number => Math.max(1, deadline - Date.now());
    for (let cached = this.tokens.cached(client); ; cached = undefined) {
      const token = cached ?? (await this.tokens.get(client, { connectTimeout, timeout: left() }));
      if (token instanceof Failure) return token.result();
      const call = callOf(delivery, address, left(), token);
      const answer = await this.exchange(call);
      if (answer.statusCode === 401) this.tokens.forget(client, token);
      if (answer.statusCode !== 401 || cached === undefined) return resultOf(answer, ack, call.headers);
    }
  }

  private exchange(call: Call): Promise<Answer> {
    return new Promise((resolve) => new Exchange(call, this.idle, this.dialer, resolve).start());
  }
}

function permitted({ address, allowHosts, oauth, fault }: HttpRoute): Address {
  if (fault !== undefined) throw new Failure(undefined, fault);
  if (!address) throw new Failure('connection_failed', 'the address is not an http or https URL');
  checkHost(address, allowHosts);
  if (oauth) checkHost(oauth.tokenUrl, allowHosts);
  return address;
}

function checkHost({ origin: { hostname } }: Address, allowHosts: HttpRoute['allowHosts']): void {
  if (!mayCall(hostname, allowHosts))
    throw new Failure('blocked_address', `${hostname} is not in the tenant's allowHosts`);
}
