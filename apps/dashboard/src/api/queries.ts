import { keepPreviousData, queryOptions } from '@tanstack/react-query';
import { answerOf, api, byId } from './client.ts';
import type { PageQuery, Query, Range } from './types.ts';

const PAGE_SIZE = 25;
const LIVE_MS = 2000;
const RARELY_MS = 60_000;

/** While a filter changes, the old rows stay instead of flashing away. */
const steady = { placeholderData: keepPreviousData };

export const callerQuery = () =>
  queryOptions({ queryKey: ['caller'], queryFn: () => answerOf(api().GET('/v1/me')), refetchInterval: RARELY_MS });

export const statusQuery = (range: Range) =>
  queryOptions({
    queryKey: ['status', range],
    queryFn: () => answerOf(api().GET('/v1/status', { params: { query: { range } } })),
    ...steady,
  });

export const organizationsQuery = (query: Query<'listOrganizations'>) =>
  queryOptions({
    queryKey: ['organizations', query],
    queryFn: () => answerOf(api().GET('/v1/organizations', { params: { query } })),
    refetchInterval: RARELY_MS,
    ...steady,
  });

export const organizationQuery = (org: string) =>
  queryOptions({
    queryKey: ['organization', org],
    queryFn: () => answerOf(api().GET('/v1/organizations/{id}', byId(org))),
    refetchInterval: RARELY_MS,
  });

/** An organization has at most 100, so one page holds them all. */
export const endpointsQuery = (org: string) =>
  queryOptions({
    queryKey: ['endpoints', org],
    queryFn: async () =>
      (await answerOf(api(org).GET('/v1/webhooks', { params: { query: { limit: 100, order: 'asc' } } }))).data,
  });

export const summariesQuery = (org: string) =>
  queryOptions({
    queryKey: ['summaries', org],
    queryFn: async () => (await answerOf(api(org).GET('/v1/stats'))).webhooks,
  });

export const endpointQuery = (org: string, id: string) =>
  queryOptions({
    queryKey: ['endpoint', org, id],
    queryFn: () => answerOf(api(org).GET('/v1/webhooks/{id}', byId(id))),
    refetchInterval: LIVE_MS,
  });

export const healthQuery = (org: string, id: string, query: PageQuery = {}) =>
  queryOptions({
    queryKey: ['health', org, id, query],
    queryFn: () => answerOf(api(org).GET('/v1/webhooks/{id}/health', { params: { path: { id }, query } })),
    refetchInterval: LIVE_MS,
  });

export const statsQuery = (org: string, id: string, range: Range) =>
  queryOptions({
    queryKey: ['stats', org, id, range],
    queryFn: () => answerOf(api(org).GET('/v1/webhooks/{id}/stats', { params: { path: { id }, query: { range } } })),
    ...steady,
  });

export const attemptsQuery = (org: string, id: string, query: Query<'listWebhookAttempts'>) =>
  queryOptions({
    queryKey: ['attempts', org, id, query],
    queryFn: () =>
      answerOf(
        api(org).GET('/v1/webhooks/{id}/attempts', { params: { path: { id }, query: { limit: PAGE_SIZE, ...query } } }),
      ),
    refetchInterval: LIVE_MS,
  });

export const replaysQuery = (org: string, id: string, query: PageQuery = {}) =>
  queryOptions({
    queryKey: ['replays', org, id, query],
    queryFn: () => answerOf(api(org).GET('/v1/webhooks/{id}/replays', { params: { path: { id }, query } })),
    refetchInterval: ({ state }) => (state.data?.data.some((replay) => replay.finished_at === null) ? 1000 : 5000),
  });

export const eventsQuery = (org: string, query: Query<'listEvents'>) =>
  queryOptions({
    queryKey: ['events', org, query],
    queryFn: () => answerOf(api(org).GET('/v1/events', { params: { query: { limit: PAGE_SIZE, ...query } } })),
    ...steady,
  });

export const eventQuery = (org: string, id: string) =>
  queryOptions({ queryKey: ['event', org, id], queryFn: () => answerOf(api(org).GET('/v1/events/{id}', byId(id))) });
