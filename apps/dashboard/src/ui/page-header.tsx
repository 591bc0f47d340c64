import { ChevronLeft } from 'lucide-react';
import { useEffect, type ReactNode } from 'react';
import { Link } from 'react-router';
import { productName } from '../shell/site.ts';

interface Props {
  title: string;
  badge?: ReactNode;
  about?: ReactNode;
  back?: { to: string; label: string };
  /** The page's actions. */
  children?: ReactNode;
}

export function PageHeader({ title, badge, about, back, children }: Props) {
  useTitle(title);
  return (
    <div className="page-header">
      {back && (
        <Link className="back" to={back.to}>
          <ChevronLeft />
          {back.label}
        </Link>
      )}
      <div className="page-title">
        <div className="row">
          <h1>{title}</h1>
          {badge}
        </div>
        {about && <div className="muted">{about}</div>}
      </div>
      <div className="row">{children}</div>
    </div>
  );
}

export function useTitle(title: string): void {
  useEffect(() => {
    document.title = `${title} · ${productName}`;
  }, [title]);
}
