import { queryOptions } from '@tanstack/react-query';
import { findNodeAtLocation, parseTree } from 'jsonc-parser';
import { answerOf, api } from '../api/client.ts';
import type { Cursors } from '../api/types.ts';

export interface EventType {
  name: string;
  description: string;
  /** As text, so that its numbers keep their digits. */
  example: string | undefined;
}

export const catalogQuery = queryOptions({ queryKey: ['catalog'], queryFn: readCatalog, refetchInterval: false });

async function readCatalog(): Promise<EventType[]> {
  const types: EventType[] = [];
  let cursor: string | undefined;
  do {
    const query = { starting_after: cursor };
    const text = await answerOf(api().GET('/v1/event-types', { params: { query }, parseAs: 'text' }));
    const page = JSON.parse(text) as Cursors & { data: Omit<EventType, 'example'>[] };
    const tree = parseTree(text);
    for (const [index, { name, description }] of page.data.entries()) {
      const node = tree && findNodeAtLocation(tree, ['data', index, 'example']);
      types.push({ name, description, example: node && text.slice(node.offset, node.offset + node.length) });
    }
    cursor = page.next_cursor ?? undefined;
  } while (cursor);
  return types;
}
