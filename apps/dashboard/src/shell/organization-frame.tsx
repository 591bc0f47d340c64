import { useQuery } from '@tanstack/react-query';
import { Link, Outlet, useLocation, useParams } from 'react-router';
import { organizationQuery } from '../api/queries.ts';
import { useCaller } from '../session/caller.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Frame } from './frame.tsx';
import { NotFound } from './not-found.tsx';
import { paths } from './paths.ts';

export function OrganizationFrame() {
  const org = useOrganizationId();
  const { organization: own } = useCaller();
  const organization = useQuery({ ...organizationQuery(org), enabled: !own });
  const section = useLocation().pathname.split('/')[3] || 'endpoints';
  const sections = {
    endpoints: 'Endpoints',
    events: 'Events',
    'event-types': 'Event types',
    ...(!own && { settings: 'Settings' }),
  };
  const home = paths.organization(own?.id ?? org);
  const tabs = Object.entries(sections).map(([path, name]) => ({
    name,
    to: path === 'endpoints' ? home : `${home}/${path}`,
    current: path === section,
  }));
  const missing = (
    <NotFound what="organization" advice={own ? `Your access is for ${own.name} only.` : 'It may have been deleted.'} />
  );
  return (
    <Frame
      key={org}
      parent={!own && <Link to="/organizations">Organizations</Link>}
      place={own?.name ?? organization.data?.name ?? org}
      tabs={tabs}
    >
      {own ? (
        own.id === org ? (
          <Outlet />
        ) : (
          missing
        )
      ) : (
        <Loaded query={organization} missing={missing}>
          {() => <Outlet />}
        </Loaded>
      )}
    </Frame>
  );
}

export function useOrganizationId(): string {
  return useParams().org ?? '';
}
