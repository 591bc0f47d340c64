import { ChevronLeft, ChevronRight } from 'lucide-react';
import { Link } from 'react-router';
import type { Cursors } from '../api/types.ts';
import { FIRST_PAGE, useAddress } from './address.ts';

export function Pager({ cursors: { prev_cursor, next_cursor } }: { cursors: Cursors }) {
  const { page, linkTo } = useAddress();
  const moved = Boolean(page.starting_after ?? page.ending_before);
  if (!moved && !next_cursor) return null;
  return (
    <nav className="row end" aria-label="Pages">
      {moved && (
        <Link className="button quiet" to={linkTo(FIRST_PAGE)}>
          Newest
        </Link>
      )}
      {prev_cursor && (
        <Link className="button" to={linkTo({ ...FIRST_PAGE, ending_before: prev_cursor })}>
          <ChevronLeft />
          Newer
        </Link>
      )}
      {next_cursor && (
        <Link className="button" to={linkTo({ ...FIRST_PAGE, starting_after: next_cursor })}>
          Older
          <ChevronRight />
        </Link>
      )}
    </nav>
  );
}
