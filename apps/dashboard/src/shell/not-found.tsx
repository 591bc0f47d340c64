import { SearchX } from 'lucide-react';
import { Link } from 'react-router';
import { Empty } from '../ui/empty.tsx';
import { useTitle } from '../ui/page-header.tsx';

export function NotFound({ what, advice, back = '/' }: { what: string; advice: string; back?: string }) {
  useTitle('Not found');
  return (
    <Empty page icon={SearchX} title={`There is no such ${what}`} advice={advice}>
      <Link className="button" to={back}>
        {back === '/' ? 'Go to the start' : `See all ${what}s`}
      </Link>
    </Empty>
  );
}
