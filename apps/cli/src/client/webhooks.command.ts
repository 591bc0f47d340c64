import { connectToOrganization, pathOf } from './connect.ts';
import { EXIT, Failure } from './failure.ts';
import { note, printOne, shortTime, Table } from './output.ts';
import { printList } from './print-list.ts';
import type { Replay } from './replay.command.ts';
import type { ClientOptions } from './run-client.ts';

const SHOWN_REPLAYS = 20;

export interface Endpoint {
  id: string;
  url: string;
  description?: string;
  events: string[];
  status: string;
  rate_limit?: number;
  headers?: Record<string, string>;
  secret?: string;
  secret_hint: string;
  created_at: string;
}

interface Fields extends ClientOptions {
  url?: string;
  events?: string[];
  description?: string;
  rateLimit?: number;
  header?: Record<string, string>;
}

interface TestResult {
  status: string;
  response_status_code: number | null;
  response_duration_ms: number;
  response_body?: string;
  error?: string;
}

export async function list(options: ClientOptions): Promise<void> {
  const api = await connectToOrganization(options);
  const table = new Table<Endpoint>(
    {
      ID: ({ id }) => id,
      STATUS: ({ status }) => status,
      URL: ({ url }) => url,
      EVENTS: ({ events }) => events.join(),
    },
    options.json,
  );
  await printList(api.pages<Endpoint>('/v1/webhooks', {}, Infinity), table, 'endpoints');
}

export async function create(options: Fields, url: string): Promise<void> {
  const api = await connectToOrganization(options);
  printEndpoint(await api.call('POST', '/v1/webhooks', { body: bodyOf({ ...options, url }) }), options);
  note('Keep the secret: it is not shown again.');
}

export async function show(options: ClientOptions, id: string): Promise<void> {
  printEndpoint(await callOn(options, 'GET', id), options);
}

export async function update(options: Fields & { replaceHeaders?: boolean }, id: string): Promise<void> {
  const body = bodyOf(options);
  if (Object.values(body).every((value) => value === undefined))
    throw new Failure('Name what to change: see "godwit webhooks update --help".', EXIT.usage);
  if (options.header && !options.replaceHeaders) await keepsEveryHeader(options, id, Object.keys(options.header));
  printEndpoint(await callOn(options, 'PATCH', id, '', body), options);
}

/** The API replaces all headers at once, and the value of one that is dropped cannot be read back. */
async function keepsEveryHeader(options: ClientOptions, id: string, names: string[]): Promise<void> {
  const { headers = {} } = await callOn<{ headers?: object }>(options, 'GET', id);
  const given = new Set(names.map((name) => name.toLowerCase()));
  const dropped = Object.keys(headers).filter((name) => !given.has(name.toLowerCase()));
  if (dropped.length > 0)
    throw new Failure(
      `This would remove ${dropped.join(', ')}: give each again, or add --replace-headers.`,
      EXIT.usage,
    );
}

export async function pause(options: ClientOptions, id: string): Promise<void> {
  printEndpoint(await callOn(options, 'PATCH', id, '', { status: 'paused' }), options);
}

export async function resume(options: ClientOptions, id: string): Promise<void> {
  printEndpoint(await callOn(options, 'PATCH', id, '', { status: 'active' }), options);
  note(`To send what it missed, run "godwit replay ${id} --include-missed --since TIME" with a time before the pause.`);
}

export async function test(options: ClientOptions & { type?: string }, id: string): Promise<void> {
  const result = await callOn<TestResult>(options, 'POST', id, '/test', { event_type: options.type });
  const fields = {
    Test: result.status,
    Answer: result.response_status_code,
    Took: `${result.response_duration_ms} ms`,
    Error: result.error,
    Body: result.response_body || undefined,
  };
  printOne(result, fields, options.json);
  if (result.status !== 'delivered') process.exitCode = EXIT.badOutcome;
}

export async function rotateSecret(options: ClientOptions, id: string): Promise<void> {
  const answer = await callOn<{ secret: string }>(options, 'POST', id, '/rotate-secret', {});
  printOne(answer, { Secret: answer.secret }, options.json);
}

export async function replays(options: ClientOptions, id: string): Promise<void> {
  const api = await connectToOrganization(options);
  const table = new Table<Replay>(
    {
      REQUESTED: (replay) => shortTime(replay.requested_at),
      STATE: (replay) => replay.state,
      SINCE: (replay) => shortTime(replay.since),
      SELECTED: (replay) => replay.selected,
      DELIVERED: (replay) => replay.delivered,
      FAILED: (replay) => replay.failed,
      NOTE: (replay) => replay.stop_reason ?? (replay.capped ? 'capped' : ''),
    },
    options.json,
  );
  const pages = api.pages<Replay>(`${pathOf('/v1/webhooks', id)}/replays`, {}, SHOWN_REPLAYS);
  await printList(pages, table, 'replays', 'the API lists them');
}

export async function remove(options: ClientOptions, id: string): Promise<void> {
  await callOn(options, 'DELETE', id);
  printOne({ id, deleted: true }, { Deleted: id }, options.json);
}

async function callOn<Answer>(options: ClientOptions, method: string, id: string, part = '', body?: object) {
  const api = await connectToOrganization(options);
  return api.call<Answer>(method, pathOf('/v1/webhooks', id) + part, { body });
}

function bodyOf({ url, events, description, rateLimit, header }: Fields): object {
  return { url, events, description, rate_limit: rateLimit, headers: header };
}

function printEndpoint(endpoint: Endpoint, { json }: ClientOptions): void {
  const fields = {
    Endpoint: endpoint.id,
    Status: endpoint.status,
    URL: endpoint.url,
    Events: endpoint.events.join(', '),
    Description: endpoint.description,
    'Rate limit': endpoint.rate_limit && `${endpoint.rate_limit} a second`,
    Headers: endpoint.headers && Object.keys(endpoint.headers).join(', '),
    Secret: endpoint.secret ?? `…${endpoint.secret_hint}`,
    Created: shortTime(endpoint.created_at),
  };
  printOne(endpoint, fields, json);
}
