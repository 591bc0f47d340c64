import { useQuery } from '@tanstack/react-query';
import { Inbox } from 'lucide-react';
import { useState } from 'react';
import { attemptsQuery } from '../api/queries.ts';
import { useEndpoint } from '../endpoints/endpoint-scope.ts';
import { EndpointTraffic } from '../endpoints/endpoint-traffic.tsx';
import { useAddress } from '../ui/address.ts';
import { Empty } from '../ui/empty.tsx';
import { ChoiceFilter, Filters, TextFilter, TimeFilter } from '../ui/filters.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Pager } from '../ui/pager.tsx';
import { Section } from '../ui/section.tsx';
import { AttemptSheet } from './attempt-sheet.tsx';
import { AttemptsTable } from './attempts-table.tsx';

const FILTERS = ['event_id', 'status', 'after', 'before'];

export function AttemptsTab() {
  const { org, endpoint } = useEndpoint();
  const { get, oneOf, page } = useAddress();
  const [live, setLive] = useState(true);
  const filter = {
    event_id: get('event_id'),
    status: oneOf('status', ['delivered', 'failed']),
    after: get('after'),
    before: get('before'),
  };
  // While an attempt is open its row stays, to take the focus back.
  const held = !live || get('attempt') !== undefined;
  const attempts = useQuery({
    ...attemptsQuery(org, endpoint.id, { ...filter, ...page }),
    ...(held && { refetchInterval: false, refetchOnWindowFocus: false }),
  });
  return (
    <>
      <EndpointTraffic />
      <Section
        title="Attempts"
        action={
          <button className="button quiet live" aria-pressed={live} onClick={() => setLive(!live)}>
            Live
          </button>
        }
      >
        <Filters names={FILTERS}>
          <TextFilter name="event_id" label="Event ID" />
          <ChoiceFilter name="status" label="Outcome" choices={{ delivered: 'Delivered', failed: 'Failed' }} />
          <TimeFilter name="after" label="From" />
          <TimeFilter name="before" label="To" />
        </Filters>
        <Loaded query={attempts}>
          {(found) => (
            <>
              <AttemptsTable
                attempts={found.data}
                empty={
                  FILTERS.some(get) ? (
                    <Empty icon={Inbox} title="No attempts match" advice="Widen or clear the filters." />
                  ) : (
                    <Empty
                      icon={Inbox}
                      title="No attempts yet"
                      advice="Each request to this endpoint appears here as it happens. Tests are not listed."
                    />
                  )
                }
              />
              <Pager cursors={found} />
            </>
          )}
        </Loaded>
      </Section>
      <AttemptSheet />
    </>
  );
}
