import { useQuery } from '@tanstack/react-query';
import { Outlet, useLocation, useParams } from 'react-router';
import { endpointQuery } from '../api/queries.ts';
import { RangeSwitch, useRange } from '../charts/traffic.tsx';
import { Recovery } from '../recovery/recovery.tsx';
import { useCaller } from '../session/caller.ts';
import { NotFound } from '../shell/not-found.tsx';
import { useOrganizationId } from '../shell/organization-frame.tsx';
import { paths } from '../shell/paths.ts';
import { Badge } from '../ui/badge.tsx';
import { Copyable } from '../ui/copy.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Tabs } from '../ui/tabs.tsx';
import { EndpointButtons } from './endpoint-buttons.tsx';
import { EndpointContext, nameOf } from './endpoint-scope.ts';

const TABS = { '': 'Activity', replays: 'Replays', health: 'Health history', settings: 'Settings' };

export function EndpointPage() {
  const org = useOrganizationId();
  const { id = '' } = useParams();
  const { read_only } = useCaller();
  const query = useQuery(endpointQuery(org, id));
  const shownTab = useLocation().pathname.split('/')[5] ?? '';
  const range = useRange();
  const tabs = Object.entries(TABS).map(([tab, name]) => ({
    name,
    to: `${paths.endpoint(org, id)}${tab && `/${tab}`}${range === '1h' ? '' : `?range=${range}`}`,
    current: tab === shownTab,
  }));
  const home = paths.organization(org);
  return (
    <Loaded
      key={id}
      query={query}
      missing={<NotFound what="endpoint" advice="It may have been deleted." back={home} />}
    >
      {(endpoint) => (
        <EndpointContext value={{ org, endpoint }}>
          <PageHeader
            back={{ to: home, label: 'Endpoints' }}
            title={nameOf(endpoint)}
            badge={<Badge state={endpoint.status} />}
            about={endpoint.description && <Copyable text={endpoint.url} what="URL" />}
          >
            {!read_only && <EndpointButtons />}
          </PageHeader>
          <Recovery />
          <div className="tab-bar">
            <Tabs label="Endpoint" tabs={tabs} />
            {shownTab === '' && <RangeSwitch />}
          </div>
          <Outlet />
        </EndpointContext>
      )}
    </Loaded>
  );
}
