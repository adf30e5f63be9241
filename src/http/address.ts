import { unescape } from 'node:querystring';
import { LRUCache } from 'lru-cache';

export interface Origin {
  /** The scheme, host and port, normalized. */
  href: string;
  secure: boolean;
  /** The host, with the port unless that is the scheme's default. */
  host: string;
  /** An IPv6 address has no brackets here. */
  hostname: string;
  port: number;
  /** The `Authorization` header for the user and password in the URL. */
  basic?: string;
}

export interface Address {
  origin: Origin;
  /** The path and the query. */
  target: string;
}

/** This pattern ends the authority where the URL standard does, so that both agree on the host. */
const AUTHORITY = /^https?:[/\\]*[^/\\?#]*/i;
const NEEDS_ENCODING = /[^\x21-\x7e]+/g;

const origins = new LRUCache<string, Origin>({ max: 20_000 });

/**
 * Only the origin goes through a URL parser, because the parser would normalize a path and query that may be signed.
 */
export function addressOf(url: string): Address | undefined {
  const authority = AUTHORITY.exec(url)?.[0];
  if (authority === undefined) return undefined;
  const origin = origins.get(authority) ?? readOrigin(authority);
  if (!origin) return undefined;
  const fragment = url.indexOf('#', authority.length);
  const pathAndQuery = url.slice(authority.length, fragment < 0 ? undefined : fragment);
  const target = pathAndQuery.startsWith('/') ? pathAndQuery : `/${pathAndQuery.replace(/^\\/, '')}`;
  return { origin, target: target.replace(NEEDS_ENCODING, percentEncoded) };
}

export function basicAuth(credentials: string): string {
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
    basic: username || password ? basicAuth(unescape(`${username}:${password}`)) : undefined,
  };
  // The key is copied, because V8 would keep the whole URL in memory for a slice of it.
  origins.set(Buffer.from(authority).toString(), origin);
  return origin;
}

function percentEncoded(text: string): string {
  return Buffer.from(text).toString('hex').toUpperCase().replace(/../g, '%$&');
}
