import type { z } from 'zod';
import { ApiError, type Problem } from './api-error.ts';

const MOST_PROBLEMS = 20;
const LONGEST_NAME = 100;

const utf8 = new TextDecoder('utf-8', { fatal: true });

export function parseJson(bytes: Buffer): unknown {
  try {
    return JSON.parse(utf8.decode(bytes));
  } catch (error) {
    throw new ApiError('InvalidRequest', `The body is not JSON in UTF-8: ${(error as Error).message}`);
  }
}

/** Throws a 422 that names each wrong field. */
export function validate<T>(schema: z.ZodType<T>, input: unknown, place: 'body' | 'query' | 'path' = 'body'): T {
  const result = schema.safeParse(input);
  if (result.success) return result.data;

  // Parsed again with friendlier words, which would slow down every valid request.
  const issues = schema.safeParse(input, { error: missingValue }).error?.issues ?? [];
  const unknown = issues.filter((issue) => issue.code === 'unrecognized_keys');
  const problems: Problem[] = [
    ...unknown.flatMap(({ path, keys }) =>
      keys.slice(0, MOST_PROBLEMS).map((key) => ({
        param: nameOf([...path, key.slice(0, LONGEST_NAME)]),
        message: place === 'query' ? 'is not a known query parameter' : 'is not a known field',
      })),
    ),
    ...issues.flatMap(({ code, path, message }) =>
      code === 'unrecognized_keys' ? [] : { param: nameOf(path) || place, message },
    ),
  ].slice(0, MOST_PROBLEMS);
  const name = place === 'query' && unknown.length > 0 ? 'UnknownQueryParameter' : 'ValidationError';
  const summary = problems.slice(0, 3).map(({ param, message }) => `${param}: ${message}`);
  throw new ApiError(name, summary.join('; '), problems[0]?.param, problems);
}

function missingValue(issue: { input?: unknown }): string | undefined {
  return issue.input === undefined ? 'is required' : undefined;
}

function nameOf(path: PropertyKey[]): string {
  return path
    .map((part, index) => (typeof part === 'number' ? `[${part}]` : `${index > 0 ? '.' : ''}${String(part)}`))
    .join('');
}
