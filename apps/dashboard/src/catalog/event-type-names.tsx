import { useQuery } from '@tanstack/react-query';
import { catalogQuery } from './catalog-query.ts';

/** Suggestions for the field whose `list` is `id`. */
export function EventTypeNames({ id }: { id: string }) {
  return (
    <datalist id={id}>
      {useQuery(catalogQuery).data?.map(({ name }) => (
        <option key={name} value={name} />
      ))}
    </datalist>
  );
}
