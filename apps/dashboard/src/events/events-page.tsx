import { useQuery } from '@tanstack/react-query';
import { Inbox } from 'lucide-react';
import { Link } from 'react-router';
import { endpointsQuery, eventsQuery } from '../api/queries.ts';
import type { EventState, LoggedEvent } from '../api/types.ts';
import { EventTypeNames } from '../catalog/event-type-names.tsx';
import { nameOf } from '../endpoints/endpoint-scope.ts';
import { useOrganizationId } from '../shell/organization-frame.tsx';
import { paths } from '../shell/paths.ts';
import { useAddress } from '../ui/address.ts';
import { Badge } from '../ui/badge.tsx';
import { Empty } from '../ui/empty.tsx';
import { ChoiceFilter, Filters, TextFilter, TimeFilter } from '../ui/filters.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Pager } from '../ui/pager.tsx';
import { Table } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';

const FILTERS = ['id', 'type', 'state', 'webhook_id', 'after', 'before'];

const states: Record<EventState, string> = {
  delivered: 'Delivered',
  pending: 'Pending',
  failed: 'Failed',
  missed: 'Missed',
  cancelled: 'Cancelled',
  unmatched: 'Unmatched',
};

export function EventsPage() {
  const org = useOrganizationId();
  const { get, page } = useAddress();
  const events = useQuery(
    eventsQuery(org, { ...Object.fromEntries(FILTERS.map((name) => [name, get(name)])), ...page }),
  );
  const endpoints = useQuery(endpointsQuery(org)).data ?? [];
  return (
    <>
      <PageHeader title="Events" about="Everything that was published, and what became of it at each endpoint." />
      <section className="section">
        <Filters names={FILTERS}>
          <TextFilter name="id" label="Event ID" />
          <TextFilter name="type" label="Type" list="event-types" autoComplete="off" />
          <EventTypeNames id="event-types" />
          <ChoiceFilter name="state" label="State" choices={states} />
          <ChoiceFilter
            name="webhook_id"
            label="Endpoint"
            choices={Object.fromEntries(endpoints.map((each) => [each.id, nameOf(each)]))}
          />
          <TimeFilter name="after" label="From" />
          <TimeFilter name="before" label="To" />
        </Filters>
        <Loaded query={events}>
          {(found) => (
            <>
              <Table
                label="Events"
                rows={found.data}
                keyOf={({ id }) => id}
                columns={[
                  {
                    name: 'Event',
                    kind: 'wide',
                    cell: ({ id, type }) => (
                      <Link className="row-link clip" to={paths.event(org, id)}>
                        <code className="strong">{type}</code> <code className="muted aside">{id}</code>
                      </Link>
                    ),
                  },
                  { name: 'Deliveries', cell: (event) => <States event={event} /> },
                  {
                    name: 'Published',
                    kind: 'number',
                    cell: ({ accepted_at }) => accepted_at && <Time at={accepted_at} />,
                  },
                ]}
                empty={
                  FILTERS.some(get) ? (
                    <Empty
                      icon={Inbox}
                      title="No events match"
                      advice="An ID or a type must be given in full. Widen or clear the filters."
                    />
                  ) : (
                    <Empty
                      icon={Inbox}
                      title="No events yet"
                      advice="Events appear here as they are published, also when no endpoint subscribes to them."
                    />
                  )
                }
              />
              <Pager cursors={found} />
            </>
          )}
        </Loaded>
      </section>
    </>
  );
}

function States({ event: { states, deliveries } }: { event: LoggedEvent }) {
  return (
    <span className="tags">
      {states.map((state) => (
        <Badge
          key={state}
          state={state}
          detail={deliveries.length > 1 ? deliveries.filter((each) => each.state === state).length : null}
        />
      ))}
    </span>
  );
}
