import { useQuery } from '@tanstack/react-query';
import { History } from 'lucide-react';
import { replaysQuery } from '../api/queries.ts';
import { useEndpoint } from '../endpoints/endpoint-scope.ts';
import { useAddress } from '../ui/address.ts';
import { Badge } from '../ui/badge.tsx';
import { Empty } from '../ui/empty.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Pager } from '../ui/pager.tsx';
import { Table } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';
import { QuotaLeft } from './quota-left.tsx';
import { ReplayProgress } from './replay-progress.tsx';
import { verdictOn } from './replay-text.ts';

export function ReplaysTab() {
  const { org, endpoint } = useEndpoint();
  return (
    <Loaded query={useQuery(replaysQuery(org, endpoint.id, useAddress().page))}>
      {(replays) => (
        <>
          <Table
            label="Replays"
            rows={replays.data}
            keyOf={({ id }) => id}
            columns={[
              { name: 'State', cell: ({ state }) => <Badge state={state} /> },
              {
                name: 'Result',
                kind: 'wide',
                cell: (replay) => (
                  <>
                    {verdictOn(replay).title}
                    <div className="muted small">
                      {replay.include_missed ? 'Failed or missed' : 'Failed'} from <Time at={replay.since} /> to{' '}
                      <Time at={replay.until} />
                    </div>
                  </>
                ),
              },
              { name: 'Progress', cell: (replay) => <ReplayProgress replay={replay} /> },
              { name: 'Requested', kind: 'number', cell: ({ requested_at }) => <Time at={requested_at} /> },
            ]}
            empty={
              <Empty
                icon={History}
                title="No replays yet"
                advice="After an outage, a replay sends again what failed or was missed."
              />
            }
          />
          <QuotaLeft quota={replays.quota} />
          <Pager cursors={replays} />
        </>
      )}
    </Loaded>
  );
}
