import type { UseQueryResult } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { isRefusal, Refusal } from '../api/refusal.ts';
import { Empty } from './empty.tsx';
import { Notice } from './notice.tsx';

interface Props<Data> {
  query: UseQueryResult<Data>;
  /** What to show for a 404. */
  missing?: ReactNode;
  children: (data: Data) => ReactNode;
}

/** The loading and error states of every view. A failed refresh leaves what was loaded before in place. */
export function Loaded<Data>({ query, missing, children }: Props<Data>) {
  const { data, error, refetch } = query;
  if (isRefusal(error, 404)) return missing ?? <Empty icon={SearchX} title="Not found" advice={error.message} />;
  if (error instanceof Refusal && (error.status === 400 || error.status === 422))
    return (
      <Notice tone="warning" title="This search cannot be made">
        {error.message}. Change or clear the filters.
      </Notice>
    );
  return (
    <>
      {error && (
        <Notice
          tone="bad"
          title={data === undefined ? 'This could not be loaded' : 'This may be out of date'}
          action={
            <button className="button" onClick={() => void refetch()}>
              Try again
            </button>
          }
        >
          {error.message}
        </Notice>
      )}
      {data === undefined ? !error && <Loading /> : children(data)}
    </>
  );
}

function Loading() {
  return (
    <div className="loading" role="status" aria-busy aria-label="Loading">
      <i />
      <i />
      <i />
    </div>
  );
}
