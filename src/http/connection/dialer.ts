import { isIP, type Socket } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import type { Origin } from '../address.js';
import { clientOn } from './connection.js';
import { type Dial, loginResultOf } from './dial.js';
import { SendFailure, failureOf } from '../failure.js';
import { isPrivateName, mayConnect, type Network } from './ssrf-guard.js';
import { TlsHandshakes } from './tls-handshakes.js';
import type { DnsResolver } from './dns-resolver.js';
import type { ConnectionScope } from '../route.js';

/** A network with a proxy often has no name server for outside names, so the look-up gets only a short time. */
const LOOKUP_BEHIND_PROXY_MS = 1000;
const PROXY_SCOPE: ConnectionScope = { key: 'proxy', allowNetworks: [] };

/** Opens sockets, directly or through the proxy. Every socket passes the address guard here. */
export class Dialer {
  private readonly handshakes = new TlsHandshakes();

  constructor(
    private readonly resolver: DnsResolver,
    private readonly allowNetworks: readonly Network[],
    readonly proxy: Origin | undefined,
  ) {}

  async open(origin: Origin, scope: ConnectionScope, dial: Dial): Promise<Socket> {
    const socket = await (this.proxy
      ? this.proxied(this.proxy, origin, scope, dial)
      : this.direct(origin, scope, dial));
    if (!origin.secure) return socket;
    dial.stage = 'in the TLS handshake';
    return this.handshakes.secure(socket, origin, scope, dial);
  }

  /** Connects to the very addresses that the guard checked, so that DNS rebinding can't swap in another. */
  private async direct({ hostname, port }: Origin, scope: ConnectionScope, dial: Dial): Promise<Socket> {
    dial.stage = 'resolving the name';
    const addresses = await this.resolve(hostname);
    const passed = addresses.filter((address) => this.allows(address, scope));
    if (passed.length === 0) throw blocked(hostname, addresses, scope);
    dial.stage = 'connecting';
    return dial.connectToAny(passed, port);
  }

  private async proxied(proxy: Origin, origin: Origin, scope: ConnectionScope, dial: Dial): Promise<Socket> {
    const { hostname, port } = origin;
    const addresses = await Promise.race([this.resolve(hostname).catch(() => []), sleep(LOOKUP_BEHIND_PROXY_MS, [])]);
    // The proxy may pick any of the addresses, so all of them must pass.
    const refused = addresses.filter((address) => !this.allows(address, scope));
    if (refused.length > 0) throw blocked(hostname, refused, scope);
    // Only the proxy can resolve this name, and it would find one of the platform's own services.
    if (scope.isMerchantUrl && addresses.length === 0 && isPrivateName(hostname))
      throw blocked(hostname, [hostname], scope);

    const socket = await this.toProxy(proxy, dial);
    if (!origin.secure) return socket;

    dial.stage = 'the proxy was connecting';
    const authority = `${hostname.includes(':') ? `[${hostname}]` : hostname}:${port}`;
    const headers = { host: authority, 'proxy-authorization': proxy.basic };
    const { statusCode, headers: fields } = await clientOn(socket, proxy).connect({ path: authority, headers });
    dial.proxyLogin = loginResultOf(statusCode, fields);
    if (statusCode >= 300)
      throw new SendFailure('connection_failed', `the proxy answered ${statusCode} for ${authority}`);
    return socket;
  }

  private async toProxy(proxy: Origin, dial: Dial): Promise<Socket> {
    dial.stage = 'connecting to the proxy (CALLBACKD_PROXY_URL)';
    dial.isWaitingForProxy = true;
    try {
      const socket = await dial.connectToAny(await this.resolve(proxy.hostname), proxy.port);
      return proxy.secure ? await this.handshakes.secure(socket, proxy, PROXY_SCOPE, dial) : socket;
    } catch (error) {
      throw new SendFailure(undefined, `the proxy (CALLBACKD_PROXY_URL) can't be reached: ${failureOf(error).message}`);
    } finally {
      dial.isWaitingForProxy = false;
    }
  }

  private allows(address: string, { allowNetworks, isMerchantUrl }: ConnectionScope): boolean {
    return mayConnect(address, isMerchantUrl ? allowNetworks : [...this.allowNetworks, ...allowNetworks]);
  }

  private async resolve(hostname: string): Promise<string[]> {
    return isIP(hostname) ? [hostname] : this.resolver.resolve(hostname);
  }
}

function blocked(hostname: string, [address]: string[], { isMerchantUrl }: ConnectionScope): SendFailure {
  const subject = address === hostname ? hostname : `${hostname} resolves to ${address}, which`;
  const advice = isMerchantUrl
    ? "add its network to the tenant's allowNetworks, which alone count for a URL that the merchant set"
    : "add its network to CALLBACKD_ALLOW_NETWORKS or to the tenant's allowNetworks";
  return new SendFailure('blocked_address', `${subject} is not a public address; to call it, ${advice}`);
}
