import { randomBytes } from 'node:crypto';
import { envelope, EVENT_TYPE } from '../load/payloads.ts';
import type { Scenario } from '../scenarios.ts';
import { forEachAtOnce } from '../waiting.ts';
import { JsonApi } from './json-api.ts';
import type { BenchEvent, Sender } from './sender.ts';

const TENANTS_DELETED_AT_ONCE = 8;

/** The calls of another sender's API. */
export interface Peer {
  name: string;
  /** The environment variable that holds its key. */
  keyVariable: string;
  /** Answers the tenant's id. */
  addTenant(api: JsonApi, name: string): Promise<string>;
  addEndpoint(api: JsonApi, tenant: string, url: string, secret: string): Promise<{ id: string }>;
  publishRequest(api: JsonApi, tenant: string, body: string): string;
  deleteTenant(api: JsonApi, tenant: string): Promise<unknown>;
}

export const outpost: Peer = {
  name: 'outpost',
  keyVariable: 'OUTPOST_API_KEY',
  addTenant: (api, name) => api.call('PUT', `/api/v1/tenants/${name}`).then(() => name),
  addEndpoint: (api, tenant, url, secret) =>
    api.json('POST', `/api/v1/tenants/${tenant}/destinations`, {
      type: 'webhook',
      topics: ['*'],
      config: { url },
      credentials: { secret },
    }),
  publishRequest: (api, tenant, body) =>
    api.rawPost('/api/v1/publish', `{"tenant_id":"${tenant}","topic":"${EVENT_TYPE}","data":${body}}`),
  deleteTenant: (api, tenant) => api.call('DELETE', `/api/v1/tenants/${tenant}`),
};

export const svix: Peer = {
  name: 'svix',
  keyVariable: 'SVIX_AUTH_TOKEN',
  addTenant: (api, name) => api.json<{ id: string }>('POST', '/api/v1/app', { name }).then(({ id }) => id),
  addEndpoint: (api, tenant, url, secret) => api.json('POST', `/api/v1/app/${tenant}/endpoint`, { url, secret }),
  publishRequest: (api, tenant, body) =>
    api.rawPost(`/api/v1/app/${tenant}/msg?with_content=false`, `{"eventType":"${EVENT_TYPE}","payload":${body}}`),
  deleteTenant: (api, tenant) => api.call('DELETE', `/api/v1/app/${tenant}`),
};

/** Where a peer runs. One that names scenarios is set up for those, and goes before one that names none. */
export interface PeerAddress {
  port: number;
  scenarios: string[];
}

/** A peer that is already running on this machine. Each measurement gets new tenants, and deletes them afterwards. */
export function peerSender(peer: Peer, addresses: PeerAddress[]): Sender {
  const key = process.env[peer.keyVariable];
  if (!key) throw new Error(`Set ${peer.keyVariable} to the key of ${peer.name}.`);
  const portFor = ({ name }: Scenario): number => {
    const address =
      addresses.find(({ scenarios }) => scenarios.includes(name)) ??
      addresses.find(({ scenarios }) => scenarios.length === 0);
    if (!address) throw new Error(`No URL of ${peer.name} is given for ${name}.`);
    return address.port;
  };
  return {
    name: peer.name,
    isGodwit: false,
    start(scenario) {
      const api = new JsonApi(portFor(scenario), key);
      const run = randomBytes(4).toString('hex');
      const making: Promise<string>[] = [];
      const tenants: string[] = [];
      return Promise.resolve({
        port: api.port,
        tree: () => [],
        async addEndpoint(organization, url) {
          const tenant = await (making[organization] ??= peer.addTenant(api, `bench-${run}-${organization}`));
          tenants[organization] = tenant;
          const secret = `whsec_${randomBytes(32).toString('base64')}`;
          return { id: (await peer.addEndpoint(api, tenant, url, secret)).id, secret };
        },
        publishRequest(events) {
          const [{ organization, data }] = events as [BenchEvent];
          return peer.publishRequest(api, tenants[organization] as string, envelope(data));
        },
        [Symbol.asyncDispose]: () =>
          forEachAtOnce(Object.values(tenants), TENANTS_DELETED_AT_ONCE, (tenant) => peer.deleteTenant(api, tenant)),
      });
    },
  };
}
