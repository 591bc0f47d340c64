import type { ReactNode } from 'react';
import { Brand } from '../shell/brand.tsx';
import { useTitle } from '../ui/page-header.tsx';

/** The frame of what is shown without access. */
export function Door({ title, children }: { title: string; children: ReactNode }) {
  useTitle(title);
  return (
    <main className="door">
      <Brand />
      <div className="card stack">
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}
