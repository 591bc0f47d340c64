import type { operations } from '#openapi';

type Json<Message> = Message extends { content: { 'application/json': infer Body } } ? Body : never;
type Answer<Name extends keyof operations> = operations[Name]['responses'] extends { 200: infer Ok } ? Json<Ok> : never;

export type Query<Name extends keyof operations> = NonNullable<operations[Name]['parameters']['query']>;

export type Caller = Answer<'getCaller'>;
export type Organization = Answer<'getOrganization'>;
export type Key = Answer<'listPublisherKeys'>['data'][number];
/** The client drops a field that can only be null. */
export type Endpoint = Omit<Answer<'getWebhook'>, 'filter'>;
export type EndpointSummary = Answer<'getOrganizationStats'>['webhooks'][number];
export type TestResult = Answer<'testWebhook'>;
export type Attempt = Answer<'listWebhookAttempts'>['data'][number];
export type Health = Answer<'getWebhookHealth'>;
export type Stats = Answer<'getWebhookStats'>;
export type Range = NonNullable<Query<'getWebhookStats'>['range']>;
export type Replay = Answer<'listWebhookReplays'>['data'][number];
export type Quota = Answer<'listWebhookReplays'>['quota'];
export type LoggedEvent = Answer<'listEvents'>['data'][number];
export type EventState = LoggedEvent['states'][number];
export type Status = Answer<'getStatus'>;

export type Cursors = Pick<Answer<'listEvents'>, 'next_cursor' | 'prev_cursor'>;
export type PageQuery = Pick<Query<'listEvents'>, 'starting_after' | 'ending_before' | 'limit'>;
