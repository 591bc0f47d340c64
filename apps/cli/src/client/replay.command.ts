import type { Api } from './api.ts';
import { connectToOrganization, endpointPath } from './connect.ts';
import { EXIT, Failure } from './failure.ts';
import { count, printOne } from './output.ts';
import { Progress } from './progress.ts';
import type { ClientOptions } from './run-client.ts';
import type { Endpoint } from './webhooks.command.ts';

const POLL_MS = 300;
const DEFAULT_AGE_MS = 24 * 3_600_000;

export interface Replay {
  id: string;
  state: string;
  stop_reason: string | null;
  since: string;
  until: string;
  include_missed: boolean;
  selected: number;
  delivered: number;
  failed: number;
  skipped: number;
  capped: boolean;
  requested_at: string;
  finished_at: string | null;
}

interface Options extends ClientOptions {
  since?: string;
  until?: string;
  includeMissed?: true;
  wait: boolean;
}

export async function replay(options: Options, endpointId: string | undefined): Promise<void> {
  const api = await connectToOrganization(options);
  const path = await endpointPath(api, endpointId);
  const { id, status } = await api.get<Endpoint>(path);
  const command = (name: string) => `"godwit ${name} ${id}${api.organization ? ` --org ${api.organization}` : ''}"`;
  const resume = `Resume it with ${command('webhooks resume')}, and replay again.`;
  // The API would accept the request, use up quota, and send nothing.
  if (status === 'paused') throw new Failure('The endpoint is paused, so nothing is sent.', EXIT.badOutcome, [resume]);

  const requested = await request(api, path, options);
  const outcome = options.wait ? await watch(api, path, requested, command('webhooks replays')) : requested;
  const { state, since, until, selected, delivered, failed, skipped } = outcome;
  const counts = options.wait && { Selected: selected, Delivered: delivered, Failed: failed, Skipped: skipped };
  printOne(outcome, { Replay: state, Window: `${since} to ${until}`, ...counts }, options.json);
  if (!options.wait) return;

  const [problem, ...more] = [
    outcome.stop_reason && `The endpoint was paused, which stopped the replay. ${resume} Use --since ${since}.`,
    outcome.capped &&
      `The cap of ${count(selected, 'event')} was reached. Once those are delivered, another replay takes the next. Use --since ${since}.`,
    failed > 0 && `${count(failed, 'event')} failed again: see ${command('attempts')}.`,
  ].filter((line) => typeof line === 'string');
  if (problem) throw new Failure(problem, EXIT.badOutcome, more);
}

/** The API answers no id, so the replay is known by being new, and by its window. */
async function request(api: Api, path: string, options: Options): Promise<Replay> {
  const { since = new Date(Date.now() - DEFAULT_AGE_MS).toISOString(), until, includeMissed = false } = options;
  const [before] = await api.rows<Replay>(`${path}/replays`, {}, 1);
  await api.call('POST', `${path}/replay`, { body: { since, until, include_missed: includeMissed } });
  const isOurs = (each: Replay) =>
    each.id !== before?.id && Date.parse(each.since) === Date.parse(since) && each.include_missed === includeMissed;
  return api.patiently(() => findReplay(api, path, isOurs));
}

async function watch(api: Api, path: string, requested: Replay, listCommand: string): Promise<Replay> {
  using progress = new Progress();
  let latest = requested;
  try {
    while (latest.finished_at === null) {
      const { state, selected, delivered, failed, skipped } = latest;
      if (state === 'queued' || selected === 0) progress.show('Waiting for the log, and for earlier replays…');
      else
        progress.show(
          `${count(delivered)} delivered and ${count(failed)} failed, of ${count(selected)}`,
          (delivered + failed + skipped) / selected,
        );
      await api.wait(POLL_MS);
      latest = await api.patiently(() => findReplay(api, path, ({ id }) => id === requested.id));
    }
    return latest;
  } catch (error) {
    if (!(error instanceof Failure)) throw error;
    throw new Failure(error.message, error.exitCode, [`The replay itself goes on: see ${listCommand}.`]);
  }
}

async function findReplay(api: Api, path: string, matches: (replay: Replay) => boolean): Promise<Replay> {
  for await (const page of api.pages<Replay>(`${path}/replays`, {}, Infinity)) {
    const found = page.data.find(matches);
    if (found) return found;
  }
  throw new Failure('The replay was requested, but the endpoint does not list it.');
}
