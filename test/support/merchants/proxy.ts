import { createServer, type IncomingMessage } from 'node:http';
import { createServer as createTlsServer } from 'node:https';
import { createProxy } from 'proxy';
import { listen } from './listen.js';

/**
 * Starts a forward proxy that requires `credentials`, as `user:password`. `asked` holds each request's method and
 * target.
 */
export async function startProxy(credentials: string, tls?: { cert: string; key: string }) {
  const server = tls ? createTlsServer({ cert: tls.cert, key: tls.key }) : createServer();
  const asked: string[] = [];
  createProxy(server).authenticate = ({ method, url, headers }: IncomingMessage) => {
    asked.push(`${method} ${url}`);
    return headers['proxy-authorization'] === `Basic ${btoa(credentials)}`;
  };
  const listening = await listen(server, tls ? 'https' : 'http');
  const userInfo = credentials.split(':').map(encodeURIComponent).join(':');
  return { ...listening, url: listening.url.replace('//', `//${userInfo}@`), asked };
}
