import ipaddr from 'ipaddr.js';

type Address = ipaddr.IPv4 | ipaddr.IPv6;

/** Rule H9 for one IP address. Pure. */
export class AddressGuard {
  private readonly allowed: [Address, number][];

  constructor(allowNetworks: readonly string[]) {
    this.allowed = allowNetworks.map((network) => ipaddr.parseCIDR(network));
  }

  /** HTTPS may go to public addresses and allowed networks, plain HTTP to allowed networks only. */
  permits(address: string, secure: boolean): boolean {
    return (secure && isPublic(ipaddr.parse(address))) || this.allows(ipaddr.process(address));
  }

  private allows(address: Address): boolean {
    return this.allowed.some((network) => network[0].kind() === address.kind() && address.match(network));
  }
}

/** ipaddr.js calls whatever it has no name for unicast, `::7f00:1` too. */
const GLOBAL_IPV6 = ipaddr.parseCIDR('2000::/3');

/** Looks public, but on Azure it is the virtual machine's own host. */
const AZURE_PLATFORM = '168.63.129.16';

function isPublic(address: Address): boolean {
  if (address.range() !== 'unicast') return false;
  return address.kind() === 'ipv6' ? address.match(GLOBAL_IPV6) : address.toString() !== AZURE_PLATFORM;
}
