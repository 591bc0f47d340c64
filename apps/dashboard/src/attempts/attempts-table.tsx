import type { ReactNode } from 'react';
import { Link } from 'react-router';
import type { Attempt } from '../api/types.ts';
import { duration } from '../text/numbers.ts';
import { useAddress } from '../ui/address.ts';
import { Badge } from '../ui/badge.tsx';
import { Table } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';

export function AttemptsTable({ attempts, empty }: { attempts: Attempt[]; empty: ReactNode }) {
  const { linkTo } = useAddress();
  return (
    <Table
      label="Attempts"
      rows={attempts}
      keyOf={({ id }) => id}
      empty={empty}
      columns={[
        {
          name: 'Outcome',
          cell: ({ status, response_status_code }) => <Badge state={status} detail={response_status_code} />,
        },
        {
          name: 'Event',
          kind: 'wide',
          cell: ({ id, event_id, event_type }) => (
            <Link className="row-link clip" to={linkTo({ attempt: id, of: event_id })}>
              <code className="strong">{event_type}</code> <code className="muted aside">{event_id}</code>
            </Link>
          ),
        },
        { name: 'Try', cell: tryText },
        { name: 'Took', kind: 'number', cell: ({ response_duration_ms }) => duration(response_duration_ms) },
        { name: 'Time', kind: 'number', cell: ({ attempted_at }) => <Time at={attempted_at} /> },
      ]}
    />
  );
}

export function tryText({ trigger, attempt_number }: Attempt): string {
  return { initial: 'First', retry: `Retry ${attempt_number - 1}`, replay: 'Replay' }[trigger];
}
