import { z } from 'zod';
import { ApiError } from './api-error.ts';

export type Order = 'asc' | 'desc';

export function pageQuery(defaultLimit: number) {
  const message = 'must be a whole number from 1 to 100';
  return {
    limit: z.coerce.number(message).int(message).min(1, message).max(100, message).default(defaultLimit),
    starting_after: z.string().optional().describe('The next_cursor of a page'),
    ending_before: z.string().optional().describe('The prev_cursor or refresh_cursor of a page'),
  };
}

export function pageOf<T extends z.ZodType>(item: T) {
  const cursor = z.string().nullable();
  return z.object({ data: z.array(item), next_cursor: cursor, prev_cursor: cursor, refresh_cursor: cursor });
}

export interface Page<T> {
  data: T[];
  next_cursor: string | null;
  prev_cursor: string | null;
  refresh_cursor: string | null;
}

/** A place in a list: the value that it is sorted by, and the id that breaks ties. */
export type Place<Value> = [value: Value, id: string];

export interface Listing<Row, Value> {
  /** A cursor only works in a listing of the same name. */
  name: string;
  order: Order;
  value: z.ZodType<Value>;
  placeOf(row: Row): Place<Value>;
  fetch(order: Order, beyond: Place<Value> | undefined, limit: number): Promise<Row[]>;
}

/** For a listing that is sorted by time. */
export const cursorTime = z.int().min(0).max(Date.UTC(9999, 0));

export async function readPage<Row, Value, T>(
  query: z.infer<z.ZodObject<ReturnType<typeof pageQuery>>>,
  listing: Listing<Row, Value>,
  present: (row: Row) => T,
): Promise<Page<T>> {
  const { limit, starting_after: after, ending_before: before } = query;
  if (after !== undefined && before !== undefined)
    throw ApiError.invalid('ending_before', 'cannot be used with starting_after');
  const backwards = before !== undefined;
  const cursor = before ?? after;
  const beyond =
    cursor === undefined ? undefined : readCursor(listing, cursor, backwards ? 'ending_before' : 'starting_after');

  const opposite = listing.order === 'asc' ? 'desc' : 'asc';
  const found = await listing.fetch(backwards ? opposite : listing.order, beyond, limit + 1);
  const more = found.length > limit;
  const rows = backwards ? found.slice(0, limit).reverse() : found.slice(0, limit);
  const cursorOf = (row: Row | undefined) =>
    row === undefined
      ? null
      : Buffer.from(JSON.stringify([listing.name, ...listing.placeOf(row)])).toString('base64url');
  return {
    data: rows.map(present),
    next_cursor: backwards || more ? cursorOf(rows.at(-1)) : null,
    prev_cursor: (backwards ? more : after !== undefined) ? cursorOf(rows[0]) : null,
    refresh_cursor: cursorOf(rows[0]) ?? before ?? null,
  };
}

function readCursor<Row, Value>(listing: Listing<Row, Value>, cursor: string, param: string): Place<Value> {
  try {
    const schema = z.tuple([z.literal(listing.name), listing.value, z.string().regex(/^[\w-]+$/)]);
    const [, value, id] = schema.parse(JSON.parse(Buffer.from(cursor, 'base64url').toString()));
    return [value, id];
  } catch {
    throw new ApiError('InvalidCursor', `${param}: is not a cursor of this list, in this sorting`, param);
  }
}
