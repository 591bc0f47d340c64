import { useQuery } from '@tanstack/react-query';
import { Plus, Webhook } from 'lucide-react';
import { Link } from 'react-router';
import { endpointsQuery, summariesQuery } from '../api/queries.ts';
import type { Endpoint } from '../api/types.ts';
import { useCaller } from '../session/caller.ts';
import { useOrganizationId } from '../shell/organization-frame.tsx';
import { paths } from '../shell/paths.ts';
import { Badge, Tags } from '../ui/badge.tsx';
import { Empty } from '../ui/empty.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ModalButton } from '../ui/modal-button.tsx';
import { Notice } from '../ui/notice.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Table } from '../ui/table.tsx';
import { AddEndpoint } from './endpoint-form.tsx';
import { nameOf } from './endpoint-scope.ts';
import { LastFailure, SuccessRate } from './summary-cells.tsx';

const URGENCY = { paused: 0, degraded: 1, active: 2 };

export function EndpointsPage() {
  const org = useOrganizationId();
  const { read_only } = useCaller();
  const endpoints = useQuery(endpointsQuery(org));
  const summaries = useQuery(summariesQuery(org));
  const summaryOf = ({ id }: Endpoint) => summaries.data?.find(({ webhook_id }) => webhook_id === id);
  return (
    <>
      <PageHeader title="Endpoints" about="The URLs that receive your events, and how each is doing.">
        {!read_only && (
          <ModalButton className="button primary" modal={(close) => <AddEndpoint org={org} onClose={close} />}>
            <Plus />
            Add endpoint
          </ModalButton>
        )}
      </PageHeader>
      {summaries.error && !endpoints.error && (
        <Notice tone="warning" title="Success rates are not up to date">
          {summaries.error.message}
        </Notice>
      )}
      <Loaded query={endpoints}>
        {(all) => (
          <Table
            label="Endpoints"
            rows={all.toSorted((a, b) => URGENCY[a.status] - URGENCY[b.status])}
            keyOf={({ id }) => id}
            columns={[
              {
                name: 'Endpoint',
                kind: 'wide',
                cell: (endpoint) => (
                  <>
                    <Link className="row-link clip strong" to={paths.endpoint(org, endpoint.id)}>
                      {nameOf(endpoint)}
                    </Link>
                    <code className="muted clip">{endpoint.description ? endpoint.url : endpoint.id}</code>
                  </>
                ),
              },
              { name: 'Status', cell: ({ status }) => <Badge state={status} /> },
              { name: 'Events', cell: ({ events }) => <Tags names={events} most={1} /> },
              { name: 'Success, last day', cell: (endpoint) => <SuccessRate summary={summaryOf(endpoint)} /> },
              { name: 'Last failure', cell: (endpoint) => <LastFailure summary={summaryOf(endpoint)} /> },
            ]}
            empty={
              <Empty
                icon={Webhook}
                title="No endpoints yet"
                advice={
                  read_only
                    ? 'Adding one needs a link that is not read-only.'
                    : 'Add the URL of your receiver, and it gets a signed POST for each event that you choose.'
                }
              />
            }
          />
        )}
      </Loaded>
    </>
  );
}
