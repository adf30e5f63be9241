import { connect, isIPv4, type Socket } from 'node:net';
import { SendFailure } from '../failure.js';

/**
 * The delay of Happy Eyeballs (RFC 8305). Node's own `autoSelectFamily` abandons an address after this delay, and so
 * fails on a distant host.
 */
const NEXT_ADDRESS_MS = 250;
const ADDRESSES_PER_FAMILY = 2;

/** Behind a proxy: whether a request got past the proxy, or came back with a 407 that asks for a password. */
export type LoginResult = 'accepted' | 'challenged';

/** A 407 with no `Proxy-Authenticate` is no challenge: it is how Smokescreen refuses a destination. */
export function loginResultOf(statusCode: number, fields: { 'proxy-authenticate'?: unknown }): LoginResult | undefined {
  if (statusCode < 400) return 'accepted';
  return statusCode === 407 && fields['proxy-authenticate'] !== undefined ? 'challenged' : undefined;
}

/** One attempt to open a connection, which can be cancelled at any stage. */
export class Dial {
  /** What the dial is waiting for, worded to end the sentence "timed out while …". */
  stage = 'connecting';
  /** True while the dial waits for our own proxy, when a failure is not the receiver's fault. */
  isWaitingForProxy = false;
  /** How the proxy answered the request for a tunnel. */
  proxyLogin: LoginResult | undefined;
  private readonly sockets: Socket[] = [];
  private cancelled = false;

  cancel(): void {
    this.cancelled = true;
    for (const socket of this.sockets) socket.destroy();
  }

  timeoutFailure(ms: number): SendFailure {
    const error = this.stage === 'resolving the name' ? 'dns_failure' : 'connect_timeout';
    return new SendFailure(this.isWaitingForProxy ? undefined : error, `timed out after ${ms} ms while ${this.stage}`);
  }

  /** Resolves when the socket emits `event`. From here on the socket always has an error listener. */
  ready<S extends Socket>(socket: S, event: 'connect' | 'secureConnect'): Promise<S> {
    this.sockets.push(socket);
    if (this.cancelled) socket.destroy();
    return new Promise((resolve, reject) => {
      const closed = (): void =>
        reject(new SendFailure('connection_reset', `the connection closed while ${this.stage}`));
      socket.on('error', reject).once('close', closed);
      socket.once(event, () => resolve(socket.off('close', closed)));
    });
  }

  /**
   * Tries the addresses with staggered starts, and uses the first to connect. If all fail, throws the first one's
   * error.
   */
  connectToAny(addresses: string[], port: number): Promise<Socket> {
    const waiting = interleaveFamilies(addresses);
    const tried: Socket[] = [];
    const errors: unknown[] = [];
    let running = 0;
    let timer: NodeJS.Timeout | undefined;

    return new Promise((resolve, reject) => {
      const tryAnother = (): void => {
        clearTimeout(timer);
        const host = this.cancelled ? undefined : waiting.shift();
        if (host === undefined) return running === 0 ? reject(errors[0] ?? new Error('cancelled')) : undefined;
        const socket = connect({ host, port, noDelay: true });
        const index = tried.push(socket) - 1;
        running++;
        if (waiting.length > 0) timer = setTimeout(tryAnother, NEXT_ADDRESS_MS);
        this.ready(socket, 'connect').then(
          () => {
            waiting.length = 0;
            for (const other of tried) if (other !== socket) other.destroy();
            resolve(socket);
          },
          (error: unknown) => {
            errors[index] = error;
            running--;
            tryAnother();
          },
        );
      };
      tryAnother();
    });
  }
}

/** Picks a few addresses of each family and alternates them, IPv4 first. */
function interleaveFamilies(addresses: string[]): string[] {
  const ipv4 = addresses.filter((address) => isIPv4(address));
  const ipv6 = addresses.filter((address) => !isIPv4(address));
  return Array.from({ length: ADDRESSES_PER_FAMILY }, (_, index) => [ipv4[index], ipv6[index]])
    .flat()
    .filter((address) => address !== undefined);
}
