import { readFileSync } from 'node:fs';
import { isIP } from 'node:net';

/** The parts of /etc/hosts and /etc/resolv.conf that the system's own look-up uses, besides the name servers. */
export interface ResolverConfig {
  hosts: Map<string, string[]>;
  search: string[];
  ndots: number;
}

export function readResolverConfig(): ResolverConfig {
  return parseResolverConfig(contentOf('/etc/hosts'), contentOf('/etc/resolv.conf'));
}

export function parseResolverConfig(hostsFile: string, resolvConf: string): ResolverConfig {
  const system: ResolverConfig = { hosts: new Map(), search: [], ndots: 1 };
  for (const [address = '', ...names] of wordsOf(hostsFile)) {
    if (!isIP(address)) continue;
    for (const name of names) system.hosts.set(name, [...(system.hosts.get(name) ?? []), address]);
  }
  for (const [keyword, ...values] of wordsOf(resolvConf)) {
    if (keyword === 'search' || keyword === 'domain') system.search = values.filter((domain) => domain !== '.');
    if (keyword === 'options') system.ndots = Number(/\bndots:(\d+)/.exec(values.join(' '))?.[1] ?? system.ndots);
  }
  return system;
}

/** Returns the names to query, in the order that resolv.conf(5) gives. */
export function candidatesFor(name: string, { search, ndots }: ResolverConfig): string[] {
  if (name.endsWith('.')) return [name];
  const searched = search.map((domain) => `${name}.${domain}`);
  return name.split('.').length > ndots ? [name, ...searched] : [...searched, name];
}

function wordsOf(file: string): string[][] {
  return file
    .toLowerCase()
    .split('\n')
    .map((line) =>
      line
        .replace(/[#;].*/, '')
        .trim()
        .split(/\s+/),
    );
}

function contentOf(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}
