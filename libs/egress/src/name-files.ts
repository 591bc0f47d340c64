import { isIP } from 'node:net';

/** The addresses that a hosts file gives each name. */
export function parseHosts(text: string): Map<string, string[]> {
  const hosts = new Map<string, string[]>();
  for (const [address = '', ...names] of rowsOf(text)) {
    if (!isIP(address)) continue;
    for (const name of names) hosts.set(name, [...(hosts.get(name) ?? []), address]);
  }
  return hosts;
}

export interface Search {
  domains: string[];
  /** A name with fewer dots is tried in the domains first. */
  ndots: number;
}

/** The search list of a resolv.conf. */
export function parseSearch(text: string): Search {
  const search: Search = { domains: [], ndots: 1 };
  for (const [keyword, ...values] of rowsOf(text)) {
    if (keyword === 'search' || keyword === 'domain') search.domains = values.filter((domain) => domain !== '.');
    if (keyword === 'options') search.ndots = Number(/\bndots:(\d+)/.exec(values.join(' '))?.[1] ?? search.ndots);
  }
  return search;
}

/** The full names to ask for, in order. */
export function candidatesFor(name: string, { domains, ndots }: Search): string[] {
  if (name.endsWith('.')) return [name];
  const inDomains = domains.map((domain) => `${name}.${domain}`);
  return name.split('.').length > ndots ? [name, ...inDomains] : [...inDomains, name];
}

function rowsOf(text: string): string[][] {
  return text
    .toLowerCase()
    .split('\n')
    .map((line) => line.replace(/[#;].*/, '').match(/\S+/g) ?? []);
}
