import { useQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import { statusQuery } from '../api/queries.ts';
import type { Status } from '../api/types.ts';
import { RangeSwitch, Traffic, useRange } from '../charts/traffic.tsx';
import { paths } from '../shell/paths.ts';
import { count, sum } from '../text/numbers.ts';
import { Badge } from '../ui/badge.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Notice } from '../ui/notice.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Figure, Section } from '../ui/section.tsx';
import { Distance } from '../ui/time.tsx';
import { WorstEndpoints } from './worst-endpoints.tsx';

export function OverviewPage() {
  return (
    <>
      <PageHeader title="Overview" about="Traffic and trouble across all organizations.">
        <RangeSwitch />
      </PageHeader>
      <Loaded query={useQuery(statusQuery(useRange()))}>
        {(status) => (
          <>
            {status.unavailable.length > 0 && (
              <Notice tone="warning" title="Part of the status cannot be read">
                Missing: {status.unavailable.join(', ').replaceAll('_', ' ')}. Check the services below, and their logs.
              </Notice>
            )}
            <Throughput status={status} />
            <Section title="Services" about="Lag is the number of Kafka records that a service has still to handle.">
              <ul className="card services">
                {status.services.map(({ name, state, lag }) => (
                  <li key={name}>
                    <strong>{name}</strong>
                    <div className="row">
                      <Badge state={state} />
                      <span className="muted small">lag {lag === null ? '–' : count(lag)}</span>
                    </div>
                  </li>
                ))}
              </ul>
            </Section>
            {status.worst_endpoints && <WorstEndpoints endpoints={status.worst_endpoints} />}
          </>
        )}
      </Loaded>
    </>
  );
}

function Throughput({ status }: { status: Status }) {
  const { throughput, oldest_overdue_delivery: overdue, rejected_inbox_records: rejected, unavailable } = status;
  if (!throughput) return null;
  const peak = Math.max(0, ...throughput.series.map(({ accepted }) => accepted)) / throughput.step_seconds;
  return (
    <Traffic traffic={throughput}>
      <Figure
        name="Events"
        value={count(sum(throughput.series, ({ accepted }) => accepted))}
        note={`${count(Number(peak.toPrecision(2)))} a second at the peak`}
      />
      <Figure
        name="Oldest overdue"
        value={
          overdue ? <Distance to={overdue.due_at} /> : unavailable.includes('oldest_overdue_delivery') ? '–' : 'None'
        }
        note={
          overdue ? (
            <Link className="link" to={paths.endpoint(overdue.organization_id, overdue.webhook_id)}>
              at an endpoint of {overdue.organization_id}
            </Link>
          ) : (
            'of the waiting deliveries'
          )
        }
      />
      <Figure name="Rejected records" value={rejected === null ? '–' : count(rejected)} note="from the Kafka inbox" />
    </Traffic>
  );
}
