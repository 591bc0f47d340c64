import type { Api, Query } from './api.ts';
import { connectToOrganization, endpointPath } from './connect.ts';
import { note, shortTime, Table } from './output.ts';
import { printList, type LogOptions } from './print-list.ts';
import type { ClientOptions } from './run-client.ts';
import { Tail } from './tail.ts';

const POLL_MS = 500;
const MOST_ROWS_A_POLL = 50_000;

interface Attempt {
  id: string;
  event_id: string;
  event_type: string;
  status: string;
  response_status_code: number | null;
  response_body?: string;
  response_duration_ms: number;
  attempted_at: string;
  failure_reason?: string;
  trigger: string;
  attempt_number: number;
}

interface Options extends ClientOptions, LogOptions {
  status?: string;
  event?: string;
  follow?: true;
}

export async function attempts(options: Options, endpoint: string | undefined): Promise<void> {
  const api = await connectToOrganization(options);
  const path = `${await endpointPath(api, endpoint)}/attempts`;
  const query = { status: options.status, event_id: options.event, after: options.since, before: options.until };
  const table = new Table<Attempt>(
    {
      TIME: (attempt) => shortTime(attempt.attempted_at),
      EVENT: (attempt) => attempt.event_id,
      TYPE: (attempt) => attempt.event_type,
      TRY: (attempt) => (attempt.trigger === 'replay' ? 'replay' : attempt.attempt_number),
      STATUS: (attempt) => attempt.status,
      MS: (attempt) => attempt.response_duration_ms,
      ANSWER: ({ response_status_code: code, response_body: body = '', failure_reason: reason }) =>
        code === null ? reason : `${code} ${body.replace(/\s+/g, ' ')}`,
    },
    options.json,
  );
  if (options.follow) await follow(api, path, query, options, table);
  else await printList(api.pages<Attempt>(path, query, options.limit), table, 'attempts');
}

async function follow(api: Api, path: string, query: Query, options: Options, table: Table<Attempt>): Promise<never> {
  const latest = await api.rows<Attempt>(path, query, options.limit);
  if (latest.length === 0) note('No attempts yet. Waiting for the first.');
  const tail = new Tail<Attempt>(latest.length === options.limit ? latest.at(-1)?.attempted_at : options.since);
  table.print(tail.add(latest, performance.now()));

  for (let waitMs = POLL_MS; ;) {
    await api.wait(waitMs);
    const askedAt = performance.now();
    const rows = await api.patiently(() => api.rows<Attempt>(path, { ...query, after: tail.after }, MOST_ROWS_A_POLL));
    if (rows.length === MOST_ROWS_A_POLL) note('Attempts come too fast to follow, so some may be left out.');
    table.print(tail.add(rows, askedAt));
    // The log of a busy endpoint is asked less often, so that watching does not slow it down.
    waitMs = Math.max(POLL_MS, 2 * (performance.now() - askedAt));
  }
}
