import { isCredentialHeader } from '../domain/secrets/mask.js';
import type { Delivery } from '../domain/ports.js';
import type { Address } from './address.js';
import type { Call } from './exchange.js';
import { maxReplyBytes } from './reply/result.js';
import type { HttpRoute } from './route.js';

export const FORM_TYPE = 'application/x-www-form-urlencoded';
export const USER_AGENT = 'callbackd';
const NO_BODY = Buffer.alloc(0);

/** A request may not set these: the headers of the connection and of message framing, and callbackd's own. */
export const RESERVED_HEADERS: ReadonlySet<string> = new Set([
  'connection',
  'content-length',
  'expect',
  'host',
  'keep-alive',
  'proxy-authorization',
  'proxy-connection',
  'te',
  'trailer',
  'transfer-encoding',
  'upgrade',
  'webhook-id',
  'webhook-timestamp',
  'callbackd-attempt',
]);

/** Builds the HTTP request for one attempt. Of two headers with the same name, the one that is added first is sent. */
export function callOf(delivery: Delivery<HttpRoute>, address: Address, timeout: number, token?: string): Call {
  const { route, request, policy, webhookId } = delivery;
  const { method } = policy;
  const { origin } = address;
  let { target } = address;
  let { body } = request;
  if (request.form !== undefined) {
    if (method === 'GET') target = withQuery(target, request.form);
    else body = Buffer.from(request.form);
  }

  const timestamp = String(Math.floor(Date.now() / 1000));
  const headers = ['host', origin.host, 'webhook-id', webhookId, 'webhook-timestamp', timestamp];
  headers.push('callbackd-attempt', String(delivery.attempt));
  if (route.sign) headers.push(...route.sign(webhookId, timestamp, body ?? NO_BODY));
  if (token !== undefined) headers.push('authorization', `Bearer ${token}`);
  if (request.contentType !== undefined) add(headers, 'content-type', request.contentType);
  if (route.headers) addAll(headers, route.headers, false);
  if (request.headers) addAll(headers, request.headers, route.moved);
  if (delivery.extraHeaders) addAll(headers, delivery.extraHeaders, false);
  if (origin.basic) add(headers, 'authorization', origin.basic);
  if (body) add(headers, 'content-type', request.form === undefined ? 'application/json' : FORM_TYPE);
  add(headers, 'user-agent', USER_AGENT);
  // Some firewalls refuse a request that has no Accept header.
  add(headers, 'accept', '*/*');

  return {
    origin,
    scope: route.scope,
    method,
    target,
    headers,
    body,
    connectTimeout: policy.connectTimeout,
    timeout,
    maxReplyBytes: maxReplyBytes(policy.ack),
  };
}

function withQuery(target: string, query: string): string {
  if (query === '') return target;
  if (!target.includes('?')) return `${target}?${query}`;
  return /[?&]$/.test(target) ? target + query : `${target}&${query}`;
}

function addAll(headers: string[], more: Readonly<Record<string, string>>, withoutCredentials = false): void {
  for (const [name, value] of Object.entries(more)) {
    if (RESERVED_HEADERS.has(name.toLowerCase()) || (withoutCredentials && isCredentialHeader(name))) continue;
    add(headers, name, value);
  }
}

function add(headers: string[], name: string, value: string): void {
  for (let index = 0; index < headers.length; index += 2) {
    const taken = headers[index] as string;
    if (taken.length === name.length && taken.toLowerCase() === name.toLowerCase()) return;
  }
  headers.push(name, value);
}
