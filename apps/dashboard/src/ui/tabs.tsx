import { Link } from 'react-router';

export interface Tab {
  name: string;
  to: string;
  current: boolean;
}

/** Each tab is an address of its own. */
export function Tabs({ label, tabs }: { label: string; tabs: Tab[] }) {
  return (
    <nav className="tabs" aria-label={label}>
      {tabs.map(({ name, to, current }) => (
        <Link key={name} to={to} aria-current={current ? 'page' : undefined}>
          {name}
        </Link>
      ))}
    </nav>
  );
}
