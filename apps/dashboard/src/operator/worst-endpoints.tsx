import { CircleCheck } from 'lucide-react';
import { Link } from 'react-router';
import type { Status } from '../api/types.ts';
import { LastFailure, SuccessRate } from '../endpoints/summary-cells.tsx';
import { paths } from '../shell/paths.ts';
import { count } from '../text/numbers.ts';
import { Badge } from '../ui/badge.tsx';
import { Empty } from '../ui/empty.tsx';
import { Section } from '../ui/section.tsx';
import { Table } from '../ui/table.tsx';

export function WorstEndpoints({ endpoints }: { endpoints: NonNullable<Status['worst_endpoints']> }) {
  return (
    <Section title="Worst endpoints" about="By failed attempts, in this hour and the one before.">
      <Table
        label="Worst endpoints"
        rows={endpoints}
        keyOf={({ webhook_id }) => webhook_id}
        columns={[
          {
            name: 'Endpoint',
            kind: 'wide',
            cell: ({ organization_id, webhook_id, url }) => (
              <Link className="row-link" to={paths.endpoint(organization_id, webhook_id)}>
                <span className="clip strong">{organization_id}</span> <code className="muted clip">{url}</code>
              </Link>
            ),
          },
          { name: 'Status', cell: ({ status }) => <Badge state={status} /> },
          { name: 'Failed', kind: 'number', cell: ({ failed }) => count(failed) },
          { name: 'Success', cell: (summary) => <SuccessRate summary={summary} /> },
          { name: 'Last failure', cell: (summary) => <LastFailure summary={summary} /> },
        ]}
        empty={<Empty icon={CircleCheck} title="No failed attempts" advice="Nothing needs your attention." />}
      />
    </Section>
  );
}
