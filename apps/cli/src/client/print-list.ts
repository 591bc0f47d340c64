import type { Page } from './api.ts';
import { note, type Table } from './output.ts';

/** The options of the commands that read the log. */
export interface LogOptions {
  since?: string;
  until?: string;
  limit: number;
}

/** Prints the pages, and says so when there is nothing, or more. */
export async function printList<Row>(
  pages: AsyncIterable<Page<Row>>,
  table: Table<Row>,
  plural: string,
  howToSeeMore = 'raise --limit to see them',
): Promise<void> {
  let [any, more] = [false, false];
  for await (const { data, next_cursor } of pages) {
    table.print(data);
    any ||= data.length > 0;
    more = next_cursor !== null;
  }
  if (!any) note(`No ${plural}.`);
  if (more) note(`There are older ${plural}: ${howToSeeMore}.`);
}
