import { Api, Refusal, type Page } from './api.ts';
import { EXIT, Failure } from './failure.ts';
import type { ClientOptions } from './run-client.ts';
import { findTarget } from './target.ts';

const MOST_CHOICES_SHOWN = 10;

export function connect({ signal }: ClientOptions): Api {
  return new Api(findTarget(process.env), signal);
}

/** Acts for the organization that is named, or else for the only one that the key sees. */
export async function connectToOrganization(options: ClientOptions): Promise<Api> {
  const api = connect(options);
  return new Api(api.target, api.signal, options.org ?? (await onlyOrganization(api)));
}

/** The path of the endpoint that is named, or else of the organization's only one. */
export async function endpointPath(api: Api, id: string | undefined): Promise<string> {
  if (id !== undefined) return pathOf('/v1/webhooks', id);
  const page = await api.get<Page<{ id: string; url: string }>>('/v1/webhooks', { limit: MOST_CHOICES_SHOWN });
  if (page.data.length === 0) throw new Failure('The organization has no endpoint.');
  return pathOf('/v1/webhooks', only(page, 'Name the endpoint:', ({ id, url }) => `${id}  ${url}`).id);
}

export function pathOf(collection: string, id: string): string {
  // Anything else could lead to another path, as an empty variable in a script would.
  if (!/^[\w-]+$/.test(id)) throw new Failure(`"${id}" is not an id.`, EXIT.usage);
  return `${collection}/${id}`;
}

/** Undefined for a key that may not list organizations: it has its own, or none. */
async function onlyOrganization(api: Api): Promise<string | undefined> {
  try {
    const page = await api.get<Page<{ id: string }>>('/v1/organizations', { limit: MOST_CHOICES_SHOWN });
    if (page.data.length === 0)
      throw new Failure('There is no organization yet: make one with PUT /v1/organizations/ID.');
    return only(page, 'Name the organization with --org:', ({ id }) => id).id;
  } catch (error) {
    if (error instanceof Refusal && error.status === 403) return undefined;
    throw error;
  }
}

function only<Row>({ data, next_cursor }: Page<Row>, question: string, describe: (row: Row) => string): Row {
  if (data.length === 1) return data[0] as Row;
  const choices = [...data.map(describe), ...(next_cursor ? ['…'] : [])].map((choice) => `  ${choice}`);
  throw new Failure(question, EXIT.usage, choices);
}
