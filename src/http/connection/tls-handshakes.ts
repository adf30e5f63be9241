import { isIP, type Socket } from 'node:net';
import { connect, createSecureContext, rootCertificates, type SecureContext } from 'node:tls';
import { LRUCache } from 'lru-cache';
import type { Origin } from '../address.js';
import type { Dial } from './dial.js';
import { tlsFailureOf } from '../failure.js';
import type { ConnectionScope } from '../route.js';

/** Makes the TLS handshake on connected sockets, and caches contexts and sessions. */
export class TlsHandshakes {
  private readonly contexts = new LRUCache<string, SecureContext>({ max: 1000 });
  private readonly sessions = new LRUCache<string, Buffer>({ max: 5000 });

  async secure(socket: Socket, { href, hostname }: Origin, scope: ConnectionScope, dial: Dial): Promise<Socket> {
    // A resumed session skips the check of certificates, so it must never be shared between scopes.
    const key = scope.key + href;
    try {
      const secured = connect({
        socket,
        host: hostname,
        servername: isIP(hostname) ? undefined : hostname.replace(/\.$/, ''),
        secureContext: this.contextOf(scope),
        session: this.sessions.get(key),
        ALPNProtocols: ['http/1.1'],
        // Without this, a NODE_TLS_REJECT_UNAUTHORIZED that was set for another client would turn the check off here
        // too.
        rejectUnauthorized: true,
      });
      secured.on('session', (session: Buffer) => this.sessions.set(key, session));
      return await dial.ready(secured, 'secureConnect');
    } catch (error) {
      this.sessions.delete(key);
      throw tlsFailureOf(error);
    }
  }

  private contextOf({ key, tls, trustsPublicRoots }: ConnectionScope): SecureContext {
    const name = tls ? key : '';
    const known = this.contexts.get(name);
    if (known) return known;
    const ca = trustsPublicRoots && tls?.ca ? [tls.ca, ...rootCertificates] : tls?.ca;
    // A merchant may give us the authority that issued its certificate, and not the root above that.
    const context = createSecureContext({ ...tls, ca, allowPartialTrustChain: ca !== undefined });
    this.contexts.set(name, context);
    return context;
  }
}
