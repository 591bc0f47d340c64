import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  icon: LucideIcon;
  title: string;
  advice: ReactNode;
  /** Whether this is all that the page shows. */
  page?: boolean;
  children?: ReactNode;
}

export function Empty({ icon: Icon, title, advice, page, children }: Props) {
  const Title = page ? 'h1' : 'strong';
  return (
    <div className="card empty">
      <Icon />
      <Title>{title}</Title>
      <p className="muted">{advice}</p>
      {children}
    </div>
  );
}
