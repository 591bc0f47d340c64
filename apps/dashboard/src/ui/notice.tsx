import { CircleAlert, CircleCheck, Info, TriangleAlert } from 'lucide-react';
import type { ReactNode } from 'react';

const icons = { good: CircleCheck, warning: TriangleAlert, bad: CircleAlert, info: Info };

export type Tone = keyof typeof icons;

interface Props {
  tone: Tone;
  title: string;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone, title, action, children }: Props) {
  const Icon = icons[tone];
  return (
    <div className={`notice ${tone}`}>
      <Icon />
      <div className="notice-text">
        <strong role={tone === 'bad' ? 'alert' : 'status'}>{title}</strong>
        {children && <div>{children}</div>}
      </div>
      {action && <div className="row">{action}</div>}
    </div>
  );
}

export function Problem({ error }: { error: Error | null }) {
  return error && <Notice tone="bad" title={error.message} />;
}
