import { z } from 'zod';

const MOST_HEADERS = 20;
const MASK = '********';

/** They sign the request, frame it, or steer the connection. */
const RESERVED =
  /^(webhook-.*|content-(type|length|encoding)|host|user-agent|connection|keep-alive|transfer-encoding|te|trailer|upgrade|expect|proxy-.*)$/i;

const name = z
  .string()
  .regex(/^[\w!#$%&'*+.^`|~-]{1,128}$/, 'is not a header name')
  .refine((value) => !RESERVED.test(value), 'is a header that Godwit sets itself');

const value = z
  .string()
  .trim()
  .regex(/^[ -~]{0,4096}$/, 'must be at most 4,096 printable ASCII characters')
  .refine(
    (text) => text !== MASK,
    'is the mask that hides the stored value: give the value itself, or leave headers out',
  );

export const customHeaders = z
  .record(name, value, { error: (issue) => (issue.code === 'invalid_key' ? issue.issues[0]?.message : undefined) })
  .refine((headers) => Object.keys(headers).length <= MOST_HEADERS, `must have at most ${MOST_HEADERS} entries`)
  .refine(
    (headers) => new Set(Object.keys(headers).map((each) => each.toLowerCase())).size === Object.keys(headers).length,
    'must name each header once',
  )
  .meta({ maxProperties: MOST_HEADERS });

/** Values often hold credentials, so they are never shown again. */
export function masked(headerNames: string[]): Record<string, string> {
  return Object.fromEntries(headerNames.map((each) => [each, MASK]));
}
