import { useSearchParams } from 'react-router';
import type { PageQuery } from '../api/types.ts';

export type Changes = Record<string, string | undefined>;

export const FIRST_PAGE: Changes = { starting_after: undefined, ending_before: undefined };

/** What a view shows is kept in the query of its address, so that links can be shared and Back works. */
export function useAddress() {
  const [params, setParams] = useSearchParams();
  const get = (name: string) => params.get(name) || undefined;
  const changed = (changes: Changes) =>
    new URLSearchParams(
      Object.entries({ ...Object.fromEntries(params), ...changes }).flatMap(([name, value]) =>
        value ? [[name, value]] : [],
      ),
    );
  const page: PageQuery = { starting_after: get('starting_after'), ending_before: get('ending_before') };
  return {
    get,
    page,
    oneOf: <Value extends string>(name: string, values: readonly Value[]) =>
      values.find((value) => value === get(name)),
    set: (changes: Changes, options?: { replace: boolean }) => setParams(changed(changes), options),
    linkTo: (changes: Changes) => ({ search: changed(changes).toString() }),
  };
}
