import type { paths } from '#openapi';
import createClient from 'openapi-fetch';
import { token } from '../session/token.ts';
import { apiUrl } from '../shell/site.ts';
import { Refusal } from './refusal.ts';

/** The public API, with this tab's token. */
export function api(organizationId?: string) {
  return createClient<paths>({
    baseUrl: apiUrl,
    // What a customer's receivers answered should not stay in the browser's cache.
    cache: 'no-store',
    headers: { authorization: `Bearer ${token.get() ?? ''}`, 'x-organization-id': organizationId },
  });
}

interface Result<Data> {
  data?: Data;
  /** A proxy's error page has another form. */
  error?: { error?: { message: string } };
  response: Response;
}

/** Throws an error whose message is fit to be shown. */
export async function answerOf<Data>(call: Promise<Result<Data>>): Promise<Data> {
  const { data, error, response } = await call.catch((cause: unknown) => {
    throw new Error('The server cannot be reached. Check your connection.', { cause });
  });
  if (!response.ok)
    throw new Refusal(response.status, error?.error?.message ?? `The server answered ${response.status}.`);
  return data as Data;
}

/** The parameters of a call about one resource. */
export function byId(id: string) {
  return { params: { path: { id } } };
}
