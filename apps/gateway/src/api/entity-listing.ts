import type { ObjectLiteral, SelectQueryBuilder } from 'typeorm';
import { cursorTime, type Listing, type Order } from './pages.ts';

type Row = ObjectLiteral & { id: string };

/** The `fetch` of a listing over the gateway's own entities, sorted by `property` and then by id. */
export function fetchSortedBy<R extends Row, Value>(
  query: SelectQueryBuilder<R>,
  property: keyof R & string,
  toParameter: (value: Value) => unknown,
): Listing<R, Value>['fetch'] {
  const [sorted, id] = [`${query.alias}.${property}`, `${query.alias}.id`];
  return (order, beyond, limit) => {
    const direction = order === 'asc' ? 'ASC' : 'DESC';
    const page = query.clone().orderBy(sorted, direction).addOrderBy(id, direction).limit(limit);
    if (!beyond) return page.getMany();
    const place = { value: toParameter(beyond[0]), beyondId: beyond[1] };
    return page.andWhere(`(${sorted}, ${id}) ${order === 'asc' ? '>' : '<'} (:value, :beyondId)`, place).getMany();
  };
}

export function byAge<R extends Row & { createdAt: Date }>(
  query: SelectQueryBuilder<R>,
  order: Order,
): Listing<R, number> {
  return {
    name: `${query.alias} by age`,
    order,
    value: cursorTime,
    placeOf: (row) => [row.createdAt.getTime(), row.id],
    fetch: fetchSortedBy(query, 'createdAt', (ms: number) => new Date(ms)),
  };
}
