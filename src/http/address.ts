import { unescape } from 'node:querystring';
import { LRUCache } from 'lru-cache';

export interface Origin {
  /** Scheme, host and port, in one spelling. */
  href: string;
  secure: boolean;
  /** With the port unless that is the scheme's own. */
  host: string;
  /** An IPv6 address has no brackets here. */
  hostname: string;
  port: number;
  /** The `Authorization` that the URL's user and password stand for. */
  basic?: string;
}

export interface Address {
  origin: Origin;
  /** The path and the query. */
  target: string;
}

/** Ends where the URL standard ends the authority, so both agree on the host. */
const AUTHORITY = /^https?:[/\\]*[^/\\?#]*/i;
const NOT_FOR_THE_WIRE = /[^\x21-\x7e]+/g;

const origins = new LRUCache<string, Origin>({ max: 20_000 });

/** Only the origin goes through a URL parser, which would tidy a path and query that may be signed. */
export function addressOf(url: string): Address | undefined {
  const authority = AUTHORITY.exec(url)?.[0];
  if (authority === undefined) return undefined;
  const origin = origins.get(authority) ?? readOrigin(authority);
  if (!origin) return undefined;
  const fragment = url.indexOf('#', authority.length);
  const rest = url.slice(authority.length, fragment < 0 ? undefined : fragment);
  const target = rest.startsWith('/') ? rest : `/${rest.replace(/^\\/, '')}`;
  return { origin, target: target.replace(NOT_FOR_THE_WIRE, percentEncoded) };
}

export function basic(credentials: string): string {
  return `Basic ${Buffer.from(credentials).toString('base64')}`;
}

function readOrigin(authority: string): Origin | undefined {
  const url = URL.parse(authority);
  if (!url) return undefined;
  const { origin: href, protocol, host, hostname, port, username, password } = url;
  const secure = protocol === 'https:';
  const origin: Origin = {
    href,
    secure,
    host,
    hostname: hostname.replace(/^\[|]$/g, ''),
    port: port ? Number(port) : secure ? 443 : 80,
    basic: username || password ? basic(unescape(`${username}:${password}`)) : undefined,
  };
  // A slice would keep its whole URL in memory.
  origins.set(Buffer.from(authority).toString(), origin);
  return origin;
}

function percentEncoded(text: string): string {
  return Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');
}
