import { createServer, type ServerOptions } from 'node:https';
import type { TLSSocket } from 'node:tls';
import { listen } from './listen.js';

/** Answers `ok` over TLS. With `ca`, it accepts only clients that have a certificate from that authority. */
export async function startTlsReceiver({ cert, key, ca, ...options }: ServerOptions) {
  const requests: { client?: string; servername: unknown; authorization?: string }[] = [];
  const server = createServer({ cert, key, ca, requestCert: Boolean(ca), maxVersion: options.maxVersion });
  server.on('request', (request, response) => {
    const socket = request.socket as TLSSocket & { servername: unknown };
    const client = socket.getPeerCertificate().subject?.CN as string | undefined;
    requests.push({ client, servername: socket.servername, authorization: request.headers.authorization });
    request.resume().on('end', () => response.end('ok'));
  });
  return { ...(await listen(server, 'https')), requests };
}
