import { LARGE, type Contents, type Install } from './install.ts';

const FULL_PAGE = 'limit=100';

export interface Probe {
  name: string;
  path: string;
  organization: string | undefined;
}

const ranges = (path: string): string[] => ['1h', '6h', '24h', 'retention'].map((range) => `${path}?range=${range}`);

/** A word in braces stands for an id, a time or a cursor. */
const OF_OPERATOR = {
  lookUps: ['/v1/me', `/v1/organizations/${LARGE}`, ...ranges('/v1/status')],
  lists: [
    '/v1/event-types',
    '/v1/publisher-keys',
    `/v1/organizations/${LARGE}/keys`,
    '/v1/organizations',
    '/v1/organizations?search=small',
    '/v1/organizations?search=large',
    '/v1/organizations?starting_after={deepOrganization}',
    '/v1/organizations?ending_before={deepOrganization}',
  ],
};

const OF_SMALL = { lookUps: ['/v1/stats'], lists: ['/v1/webhooks', '/v1/events', '/v1/events?state=failed'] };

const OF_LARGE = {
  lookUps: [
    '/v1/stats',
    '/v1/events/{firstEvent}',
    '/v1/webhooks/{busy}',
    ...ranges('/v1/webhooks/{busy}/stats'),
    '/v1/webhooks/{paused}/stats',
    '/v1/webhooks/{slow}/stats',
  ],
  lists: [
    '/v1/webhooks',
    '/v1/webhooks?sort=url&order=asc&include_total=true',
    '/v1/webhooks?url={busyUrl}',
    '/v1/webhooks/{busy}/health',
    '/v1/webhooks/{broken}/replays',
    '/v1/webhooks/{broken}/attempts?status=delivered',
    '/v1/webhooks/{broken}/attempts?status=failed',
    '/v1/webhooks/{busy}/attempts',
    ...[
      'status=delivered',
      'status=failed',
      'event_id={firstEvent}',
      'before={deepTime}',
      'after={deepTime}',
      'starting_after={deepAttempt}',
      'ending_before={deepAttempt}',
      'status=failed&starting_after={deepAttempt}',
    ].map((filter) => `/v1/webhooks/{busy}/attempts?${filter}`),
    '/v1/events',
    ...[
      'id={firstEvent}',
      'before={deepTime}',
      'after={deepTime}',
      'starting_after={deepEvent}',
      'ending_before={deepEvent}',
      'type=order.paid',
      'type=order.refunded',
      'webhook_id={busy}',
      'webhook_id={ordinary}',
      ...['delivered', 'pending', 'failed', 'missed', 'cancelled', 'unmatched'].map((state) => `state=${state}`),
      'state=delivered&starting_after={deepEvent}',
      'webhook_id={busy}&state=failed',
      'webhook_id={broken}&state=delivered',
      'type=order.paid&state=delivered',
      'type=order.paid&state=failed',
      'type=order.refunded&state=delivered',
      // The hardest: each filter alone finds much, and together they find nothing.
      'type=order.paid&state=missed',
      'type=page.viewed&state=delivered',
      'type=stock.changed&webhook_id={busy}',
    ].map((filter) => `/v1/events?${filter}`),
  ],
};

/** Every list and look-up of the API: with each filter, with rare and common values, and deep in the list. */
export async function probesOf(install: Install, contents: Contents): Promise<Probe[]> {
  const { endpoints, firstEventId, deepTime } = contents;
  const cursorAfter = async (path: string, organization?: string): Promise<string> =>
    (await install.godwit.api.json<{ next_cursor: string }>('GET', path, undefined, organization)).next_cursor;
  const organizations = '/v1/organizations?limit=10';
  let deepOrganization = await cursorAfter(organizations);
  for (let page = 1; page < (0.9 * contents.attempts) / 5000 - 1; page++)
    deepOrganization = await cursorAfter(`${organizations}&starting_after=${deepOrganization}`);
  const values: Record<string, string> = {
    ...endpoints,
    firstEvent: firstEventId,
    busyUrl: install.customers.urlOf('busy'),
    deepTime,
    deepOrganization,
    deepAttempt: await cursorAfter(`/v1/webhooks/${endpoints.busy}/attempts?before=${deepTime}`, LARGE),
    deepEvent: await cursorAfter(`/v1/events?before=${deepTime}`, LARGE),
  };

  const probes = ({ lookUps, lists }: typeof OF_LARGE, organization?: string): Probe[] =>
    [...lookUps, ...lists].map((call) => {
      const path = call.replace(/\{(\w+)\}/g, (_, word: string) => encodeURIComponent(values[word] ?? ''));
      return {
        name: `${organization ?? 'operator'} ${call}`,
        path: lists.includes(call) ? `${path}${path.includes('?') ? '&' : '?'}${FULL_PAGE}` : path,
        organization,
      };
    });
  return [...probes(OF_OPERATOR), ...probes(OF_SMALL, 'small-0'), ...probes(OF_LARGE, LARGE)];
}
