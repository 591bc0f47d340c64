import { useQuery } from '@tanstack/react-query';
import { Hourglass, Unplug } from 'lucide-react';
import { Link, useParams } from 'react-router';
import { endpointsQuery, eventQuery } from '../api/queries.ts';
import type { Endpoint, LoggedEvent } from '../api/types.ts';
import { nameOf } from '../endpoints/endpoint-scope.ts';
import { ResendButton } from '../recovery/resend-button.tsx';
import { NotFound } from '../shell/not-found.tsx';
import { useOrganizationId } from '../shell/organization-frame.tsx';
import { paths } from '../shell/paths.ts';
import { Badge } from '../ui/badge.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { Copyable } from '../ui/copy.tsx';
import { Empty } from '../ui/empty.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Section } from '../ui/section.tsx';
import { Table } from '../ui/table.tsx';
import { TimeAndDistance } from '../ui/time.tsx';

const meanings: Record<LoggedEvent['deliveries'][number]['state'], string> = {
  delivered: 'The receiver acknowledged it',
  pending: 'Waiting for its turn or a retry',
  failed: 'No retries are left',
  missed: 'Not sent: paused, or too far behind',
  cancelled: 'Called off before it arrived',
};

export function EventPage() {
  const org = useOrganizationId();
  const { id = '' } = useParams();
  const endpoints = useQuery(endpointsQuery(org));
  const missing = (
    <NotFound
      what="event"
      advice="A new event appears within seconds, and an old one is deleted after some days."
      back={paths.events(org)}
    />
  );
  return (
    <Loaded query={useQuery(eventQuery(org, id))} missing={missing}>
      {(event) => (
        <>
          <PageHeader
            back={{ to: paths.events(org), label: 'Events' }}
            title={event.type}
            about={
              <div className="row loose">
                <Copyable text={event.id} what="ID" />
                {event.accepted_at && (
                  <span>
                    Published <TimeAndDistance at={event.accepted_at} />
                  </span>
                )}
              </div>
            }
          />
          <Section title="Deliveries">
            <Loaded query={endpoints}>{(all) => <Deliveries org={org} event={event} endpoints={all} />}</Loaded>
          </Section>
          <CodeBlock title="Body" text={event.body} json />
        </>
      )}
    </Loaded>
  );
}

function Deliveries({ org, event, endpoints }: { org: string; event: LoggedEvent; endpoints: Endpoint[] }) {
  return (
    <Table
      label="Deliveries"
      rows={event.deliveries.map((delivery) => ({
        ...delivery,
        endpoint: endpoints.find(({ id }) => id === delivery.webhook_id),
      }))}
      keyOf={({ webhook_id }) => webhook_id}
      columns={[
        {
          name: 'Endpoint',
          kind: 'wide',
          cell: ({ endpoint, webhook_id }) =>
            endpoint ? (
              <Link className="row-link clip strong" to={`${paths.endpoint(org, webhook_id)}?event_id=${event.id}`}>
                {nameOf(endpoint)}
              </Link>
            ) : (
              <span className="muted">
                Deleted endpoint <code>{webhook_id}</code>
              </span>
            ),
        },
        { name: 'State', cell: ({ state }) => <Badge state={state} /> },
        { name: 'Meaning', cell: ({ state }) => <span className="muted">{meanings[state]}</span> },
        {
          name: 'Actions',
          kind: 'actions',
          cell: ({ endpoint }) => endpoint && <ResendButton org={org} endpoint={endpoint} eventId={event.id} />,
        },
      ]}
      empty={
        event.states.includes('unmatched') ? (
          <Empty
            icon={Unplug}
            title="No endpoint subscribed to this event"
            advice="To receive later ones, add its type to an endpoint."
          />
        ) : (
          <Empty icon={Hourglass} title="On its way" advice="Its deliveries appear here in a moment." />
        )
      }
    />
  );
}
