import { Route, Routes } from 'react-router';
import { AttemptsTab } from '../attempts/attempts-tab.tsx';
import { CatalogPage } from '../catalog/catalog-page.tsx';
import { EndpointPage } from '../endpoints/endpoint-page.tsx';
import { EndpointsPage } from '../endpoints/endpoints-page.tsx';
import { HealthTab } from '../endpoints/health-tab.tsx';
import { SettingsTab } from '../endpoints/settings-tab.tsx';
import { EventPage } from '../events/event-page.tsx';
import { EventsPage } from '../events/events-page.tsx';
import { KeysPage } from '../operator/keys-page.tsx';
import { OrganizationSettingsPage } from '../operator/organization-settings-page.tsx';
import { OrganizationsPage } from '../operator/organizations-page.tsx';
import { OverviewPage } from '../operator/overview-page.tsx';
import { ReplaysTab } from '../recovery/replays-tab.tsx';
import { useCaller } from '../session/caller.ts';
import { NotFound } from './not-found.tsx';
import { OperatorFrame } from './operator-frame.tsx';
import { OrganizationFrame } from './organization-frame.tsx';

export function AppRoutes() {
  const isOperator = useCaller().kind === 'admin';
  const unknown = (
    <Route path="*" element={<NotFound what="page" advice="Check the address for a typing mistake." />} />
  );
  return (
    <Routes>
      <Route element={<OperatorFrame />}>
        <Route index element={<OverviewPage />} />
        <Route path="organizations" element={<OrganizationsPage />} />
        <Route path="event-types" element={<CatalogPage editable />} />
        <Route path="keys" element={<KeysPage />} />
        {unknown}
      </Route>
      <Route path="organizations/:org" element={<OrganizationFrame />}>
        <Route index element={<EndpointsPage />} />
        <Route path="endpoints/:id" element={<EndpointPage />}>
          <Route index element={<AttemptsTab />} />
          <Route path="replays" element={<ReplaysTab />} />
          <Route path="health" element={<HealthTab />} />
          <Route path="settings" element={<SettingsTab />} />
        </Route>
        <Route path="events" element={<EventsPage />} />
        <Route path="events/:id" element={<EventPage />} />
        <Route path="event-types" element={<CatalogPage />} />
        {isOperator && <Route path="settings" element={<OrganizationSettingsPage />} />}
        {unknown}
      </Route>
    </Routes>
  );
}
