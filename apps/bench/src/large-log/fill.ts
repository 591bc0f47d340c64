import { forEachAtOnce } from '../waiting.ts';
import { LARGE, type Contents, type Install } from './install.ts';
import { batchesOf, ORDINARY_ENDPOINTS, smallOrganizations } from './plan.ts';
import { timeRebuild } from './rebuild.ts';
import { publishAll } from './traffic.ts';

const ORGANIZATIONS_AT_ONCE = 8;

/** Builds the log through the public API: every attempt in it is a request that was really made. */
export async function fill(install: Install): Promise<Contents> {
  const { godwit, customers, options } = install;
  const { attempts } = options;
  console.error('Adding organizations and endpoints');
  const endpoints = await addLarge(install);
  await forEachAtOnce(smallOrganizations(attempts), ORGANIZATIONS_AT_ONCE, async ({ id, endpoints: count }) => {
    await addOrganization(install, id);
    for (let index = 0; index < count; index++) await addEndpoint(install, id, `${id}/${index}`, '*');
  });

  console.error(`Making ${attempts.toLocaleString('en')} attempts`);
  const rare = { organization_id: LARGE, type: 'order.refunded', data: {} };
  const first = await godwit.api.json<{ id: string }>('POST', '/v1/events', rare);
  const batches = [...batchesOf(attempts)];
  await publishAll(install, batches.slice(0, batches.length / 10));
  const deepTime = new Date().toISOString();
  const rebuildAtATenth = await timeRebuild(install);
  await publishAll(install, batches.slice(batches.length / 10));
  return { attempts, customersPort: customers.port, endpoints, firstEventId: first.id, deepTime, rebuildAtATenth };
}

async function addLarge(install: Install): Promise<Contents['endpoints']> {
  const { api } = install.godwit;
  await addOrganization(install, LARGE);
  const endpoints = {
    busy: await addEndpoint(install, LARGE, 'busy', 'order.*'),
    broken: await addEndpoint(install, LARGE, 'broken', 'invoice.sent'),
    paused: await addEndpoint(install, LARGE, 'paused', 'user.created'),
    slow: await addEndpoint(install, LARGE, 'slow', 'report.ready'),
    ordinary: '',
  };
  for (let index = 0; index < ORDINARY_ENDPOINTS; index++)
    endpoints.ordinary = await addEndpoint(install, LARGE, `ordinary/${index}`, 'stock.changed');
  await api.call('PATCH', `/v1/webhooks/${endpoints.paused}`, { status: 'paused' }, LARGE);
  await api.call('PATCH', `/v1/webhooks/${endpoints.slow}`, { rate_limit: 1 }, LARGE);
  return endpoints;
}

async function addOrganization({ godwit }: Install, id: string): Promise<void> {
  await godwit.api.call('PUT', `/v1/organizations/${id}`, { name: `Customer ${id}`, owner_emails: [] });
}

async function addEndpoint(install: Install, organization: string, name: string, type: string): Promise<string> {
  const fields = { url: install.customers.urlOf(name), events: [type] };
  return (await install.godwit.api.json<{ id: string }>('POST', '/v1/webhooks', fields, organization)).id;
}
