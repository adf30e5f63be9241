import { Resolver } from 'node:dns/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { LRUCache } from 'lru-cache';
import { codeOf, SendFailure } from '../failure.js';
import { candidatesFor, readResolverConfig, type ResolverConfig } from './resolver-config.js';

const KEEP_ANSWER_MS = 5000;
const KEEP_FAILURE_MS = 1000;
const KEEP_CONFIG_MS = 10_000;
/** How long to wait for IPv6 addresses once the IPv4 ones are known. Some name servers never answer for AAAA. */
const IPV6_GRACE_MS = 50;
/** RFC 6761 says to answer these names without asking a name server. */
const LOOPBACK_NAME = /(?:^|\.)localhost\.?$/;
const INVALID_NAME = /\.invalid\.?$/;
const NO_SUCH_NAME = new Set(['ENOTFOUND', 'ENODATA', 'EBADNAME']);
const NO_ANSWER = new Set(['ETIMEOUT', 'ECONNREFUSED', 'ECANCELLED']);

/**
 * Queries the name servers directly, because `dns.lookup` runs on four shared threads, which four dead names would
 * fill.
 */
export class DnsResolver {
  private readonly resolver = new Resolver({ timeout: 1500, tries: 2 });
  private readonly answers = new LRUCache<string, Promise<string[]>>({ max: 20_000 });
  private system?: { config: ResolverConfig; until: number };

  constructor(
    servers?: string[],
    private readonly readConfig = readResolverConfig,
  ) {
    if (servers) this.resolver.setServers(servers);
  }

  /** Resolves to at least one address, or rejects with a `SendFailure`. Concurrent callers share one query. */
  resolve(name: string): Promise<string[]> {
    const known = this.answers.get(name);
    if (known) return known;
    const answer = this.search(name);
    this.answers.set(name, answer, { ttl: 60_000 });
    const keep = (ttl: number) => () => this.answers.set(name, answer, { ttl });
    answer.then(keep(KEEP_ANSWER_MS), keep(KEEP_FAILURE_MS));
    return answer;
  }

  close(): void {
    this.resolver.cancel();
  }

  private async search(name: string): Promise<string[]> {
    if (!this.system || this.system.until < Date.now()) {
      this.system = { config: this.readConfig(), until: Date.now() + KEEP_CONFIG_MS };
    }
    const listed = this.system.config.hosts.get(name.replace(/\.$/, ''));
    if (listed) return listed;
    if (LOOPBACK_NAME.test(name)) return ['127.0.0.1', '::1'];

    let detail = `the name ${name} has no address`;
    for (const candidate of INVALID_NAME.test(name) ? [] : candidatesFor(name, this.system.config)) {
      try {
        return await this.ask(candidate);
      } catch (error) {
        const code = codeOf(error);
        if (NO_ANSWER.has(code)) throw new SendFailure('dns_failure', `no name server answered for ${name}`);
        if (!NO_SUCH_NAME.has(code)) detail = `the name server failed on ${name} (${code})`;
      }
    }
    throw new SendFailure('dns_failure', detail);
  }

  private async ask(name: string): Promise<string[]> {
    const ipv6 = this.resolver.resolve6(name).catch(() => []);
    try {
      const ipv4 = await this.resolver.resolve4(name);
      return [...ipv4, ...(await Promise.race([ipv6, sleep(IPV6_GRACE_MS, [])]))];
    } catch (error) {
      const addresses = await ipv6;
      if (addresses.length === 0) throw error;
      return addresses;
    }
  }
}
