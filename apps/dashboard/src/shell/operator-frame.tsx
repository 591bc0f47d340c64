import { Navigate, Outlet, useLocation } from 'react-router';
import { useCaller } from '../session/caller.ts';
import { Frame } from './frame.tsx';
import { paths } from './paths.ts';

const pages = { '/': 'Overview', '/organizations': 'Organizations', '/event-types': 'Event types', '/keys': 'Keys' };

export function OperatorFrame() {
  const { organization } = useCaller();
  const { pathname } = useLocation();
  if (organization) return <Navigate to={paths.organization(organization.id)} replace />;
  return (
    <Frame place="Operator" tabs={Object.entries(pages).map(([to, name]) => ({ to, name, current: to === pathname }))}>
      <Outlet />
    </Frame>
  );
}
