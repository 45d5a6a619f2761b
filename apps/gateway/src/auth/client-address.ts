import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Where a cluster's own proxies and load balancers are. */
export const PRIVATE_RANGES: readonly string[] = [
  ...['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', '127.0.0.0/8'],
  ...['fc00::/7', '::1/128'],
];

function isInRanges(address: Address, ranges: readonly string[]): boolean {
  return ranges
    .map((range) => ipaddr.parseCIDR(range))
    .some(([network, bits]) => network.kind() === address.kind() && address.match(network, bits));
}

/**
 * The nearest address in a request's path that is not a trusted proxy. An IPv6 address is cut to its /64, because one
 * subscriber has all of that.
 */
export function clientAddressOf(
  peer: string | undefined,
  forwardedFor: string | string[] | undefined,
  trustedProxies: readonly string[],
): string | undefined {
  let client: Address | undefined;
  for (const hop of [...String(forwardedFor ?? '').split(','), peer ?? ''].reverse().map((each) => each.trim())) {
    if (!ipaddr.isValid(hop)) break;
    client = ipaddr.process(hop);
    if (!isInRanges(client, trustedProxies)) break;
  }
  return client instanceof ipaddr.IPv6
    ? new ipaddr.IPv6([...client.parts.slice(0, 4), 0, 0, 0, 0]).toString()
    : client?.toString();
}
