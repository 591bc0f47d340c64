import { useQuery } from '@tanstack/react-query';
import { HeartPulse } from 'lucide-react';
import { healthQuery } from '../api/queries.ts';
import type { Health } from '../api/types.ts';
import { counted } from '../text/numbers.ts';
import { useAddress } from '../ui/address.ts';
import { Badge } from '../ui/badge.tsx';
import { Empty } from '../ui/empty.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Pager } from '../ui/pager.tsx';
import { Table } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';
import { useEndpoint } from './endpoint-scope.ts';

const causes: Record<Health['data'][number]['cause'], string> = {
  attempt_failed: 'An attempt failed',
  delivery_succeeded: 'A delivery succeeded',
  redelivery_succeeded: 'A replayed delivery succeeded',
  test_succeeded: 'A test succeeded',
  url_changed: 'The URL was changed',
  resumed: 'It was resumed',
  paused_manually: 'It was paused by hand',
  paused_automatically: 'It was paused automatically, after failing for too long',
};

export function HealthTab() {
  const { org, endpoint } = useEndpoint();
  return (
    <Loaded query={useQuery(healthQuery(org, endpoint.id, useAddress().page))}>
      {(health) => (
        <>
          <Table
            label="Health history"
            rows={health.data}
            keyOf={({ changed_at, cause }) => changed_at + cause}
            columns={[
              { name: 'Became', cell: ({ status }) => <Badge state={status} /> },
              {
                name: 'Cause',
                kind: 'wide',
                cell: ({ cause, error, repeats }) => (
                  <>
                    {causes[cause]}
                    {repeats ? `, with ${counted(repeats, 'more short outage')}` : ''}
                    {error && <div className="muted small">{error}</div>}
                  </>
                ),
              },
              { name: 'Time', cell: ({ changed_at }) => <Time at={changed_at} /> },
            ]}
            empty={
              <Empty
                icon={HeartPulse}
                title="No changes of status"
                advice="When this endpoint fails, recovers or is paused, that is listed here with its cause."
              />
            }
          />
          <Pager cursors={health} />
        </>
      )}
    </Loaded>
  );
}
