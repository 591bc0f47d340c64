import type { RecordWithTtl } from 'node:dns';
import { Resolver } from 'node:dns/promises';
import { closeSync, existsSync, openSync, readFileSync } from 'node:fs';
import { devNull } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from './fault.ts';
import type { Answer } from './name-cache.ts';
import { candidatesFor, parseHosts, parseSearch, type Search } from './name-files.ts';

/**
 * Finds names as the machine does: the hosts file, then DNS with the search list. `dns.lookup` would do that on one of
 * four threads, which a few hanging names fill. c-ares needs no thread, but Node has it ask only for the exact name.
 */
export class SystemResolver {
  // c-ares cuts the first wait to 250 ms once a server has proved quick, so a slow name needs several tries.
  private readonly dns = new Resolver({ timeout: 1000, tries: 6, maxTimeout: 5000 });
  private files?: NameFiles;

  constructor(private readonly sources: Sources = { hostsFile: '/etc/hosts', resolvConf: '/etc/resolv.conf' }) {
    if (sources.servers) this.dns.setServers(sources.servers);
  }

  async resolve(name: string): Promise<Answer> {
    const { hosts, search } = this.currentFiles();
    const listed = hosts.get(name.replace(/\.$/, ''));
    if (listed) return { addresses: listed, ttlMs: FILES_TTL_MS };

    let failure: unknown;
    for (const candidate of candidatesFor(name, search)) {
      try {
        return await this.ask(candidate);
      } catch (error) {
        if (!ANSWERED_NO.has(codeOf(error))) throw error;
        if (candidate === name) failure = error;
      }
    }
    throw failure;
  }

  close(): void {
    this.dns.cancel();
  }

  private async ask(name: string): Promise<Answer> {
    const ipv6 = this.dns.resolve6(name, { ttl: true }).catch(() => []);
    try {
      const ipv4 = await this.dns.resolve4(name, { ttl: true });
      // Some name servers never answer a question about IPv6.
      return answerOf([...ipv4, ...(await Promise.race([ipv6, sleep(IPV6_WAIT_MS, [], { ref: false })]))]);
    } catch (error) {
      // D12: c-ares reports a lack of file descriptors as a refusal by the server. This throws the true cause.
      if (codeOf(error) === 'ECONNREFUSED') closeSync(openSync(devNull, 'r'));
      const records = await ipv6;
      if (records.length === 0) throw error;
      // After a passing failure, the IPv4 addresses are asked for again soon.
      return { ...answerOf(records), ...(codeOf(error) !== 'ENODATA' && { ttlMs: 0 }) };
    }
  }

  private currentFiles(): NameFiles {
    if (!this.files || performance.now() > this.files.staleAt) {
      this.files = {
        hosts: parseHosts(textOf(this.sources.hostsFile)),
        search: parseSearch(textOf(this.sources.resolvConf)),
        staleAt: performance.now() + FILES_TTL_MS,
      };
    }
    return this.files;
  }
}

const FILES_TTL_MS = 5000;
const IPV6_WAIT_MS = 200;
const ANSWERED_NO = new Set(['ENOTFOUND', 'ENODATA', 'ESERVFAIL', 'EREFUSED', 'EBADNAME']);

interface Sources {
  hostsFile: string;
  resolvConf: string;
  /** In place of the machine's name servers. */
  servers?: string[];
}

interface NameFiles {
  hosts: Map<string, string[]>;
  search: Search;
  staleAt: number;
}

function answerOf(records: RecordWithTtl[]): Answer {
  // An alias that leads nowhere comes back as an empty list.
  if (records.length === 0) throw Object.assign(new Error('No address'), { code: 'ENODATA' });
  return { addresses: records.map(({ address }) => address), ttlMs: 1000 * Math.min(...records.map(({ ttl }) => ttl)) };
}

function textOf(path: string): string {
  return existsSync(path) ? readFileSync(path, 'utf8') : '';
}
