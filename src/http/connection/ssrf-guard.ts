import ipaddr from 'ipaddr.js';

type Ip = ipaddr.IPv4 | ipaddr.IPv6;
export type Network = [Ip, number];

const GLOBAL_UNICAST = ipaddr.parseCIDR('2000::/3');
const NAT64 = ipaddr.parseCIDR('64:ff9b::/96');
const SIX_TO_FOUR = ipaddr.parseCIDR('2002::/16');
/** Azure's platform services have this public address inside every Azure network. */
const AZURE_WIRESERVER = ipaddr.parseCIDR('168.63.129.16/32');

/** Parses a CIDR or a single address, and throws on anything else. */
export function networkOf(text: string): Network {
  if (text.includes('/')) return ipaddr.parseCIDR(text);
  const ip = ipaddr.parse(text);
  return [ip, ip.kind() === 'ipv4' ? 32 : 128];
}

/** Whether an IP address is public, or in one of `allowed`. */
export function mayConnect(address: string, allowed: readonly Network[]): boolean {
  if (!ipaddr.isValid(address)) return false;
  const written = ipaddr.process(address);
  const reached = embeddedIpv4(written) ?? written;
  return isPublic(reached) || allowed.some((network) => within(written, network) || within(reached, network));
}

/**
 * Checks a host against a tenant's `allowHosts`. `*.shop.example` matches every name below `shop.example`, but not that
 * name itself.
 */
export function mayCall(hostname: string, allowHosts: readonly string[] | undefined): boolean {
  if (!allowHosts) return true;
  const name = hostname.endsWith('.') ? hostname.slice(0, -1) : hostname;
  return allowHosts.some((host) => (host.startsWith('*.') ? name.endsWith(host.slice(1)) : name === host));
}

/** Whether a name has one label, or is below a domain that only private networks use. */
export function isPrivateName(hostname: string): boolean {
  return /^[^.]+\.?$|\.(?:localhost|local|internal|svc|home\.arpa)\.?$/.test(hostname);
}

/** Returns the IPv4 address to which a NAT64 or 6to4 gateway would forward a packet for this address. */
function embeddedIpv4(ip: Ip): Ip | undefined {
  if (within(ip, NAT64)) return ipaddr.fromByteArray(ip.toByteArray().slice(12));
  if (within(ip, SIX_TO_FOUR)) return ipaddr.fromByteArray(ip.toByteArray().slice(2, 6));
  return undefined;
}

function isPublic(ip: Ip): boolean {
  if (ip.range() !== 'unicast') return false;
  return ip.kind() === 'ipv4' ? !within(ip, AZURE_WIRESERVER) : within(ip, GLOBAL_UNICAST);
}

function within(ip: Ip, network: Network): boolean {
  return ip.kind() === network[0].kind() && ip.match(network);
}
