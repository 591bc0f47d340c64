import { connect } from './connect.ts';
import { EXIT } from './failure.ts';
import { count, printOne, shortTime, Table } from './output.ts';
import type { ClientOptions } from './run-client.ts';

interface Service {
  name: string;
  state: string;
  lag: number | null;
}

interface FailingEndpoint {
  organization_id: string;
  webhook_id: string;
  status: string;
  failed: number;
  last_failure: { failure_reason: string } | null;
}

interface Status {
  services: Service[];
  oldest_overdue_delivery: { organization_id: string; webhook_id: string; due_at: string } | null;
  rejected_inbox_records: number | null;
  throughput: { series: Record<'accepted' | 'delivered' | 'failed', number>[] } | null;
  worst_endpoints: FailingEndpoint[] | null;
  unavailable: string[];
}

export async function status(options: ClientOptions): Promise<void> {
  const api = connect(options);
  const report = await api.get<Status>('/v1/status');
  const { services, throughput, oldest_overdue_delivery: overdue, worst_endpoints: worst, unavailable } = report;
  if (unavailable.length > 0 || services.some(({ state }) => state === 'down' || state === 'unknown'))
    process.exitCode = EXIT.badOutcome;

  const total = (key: 'accepted' | 'delivered' | 'failed') =>
    count(throughput?.series.reduce((sum, step) => sum + step[key], 0) ?? 0);
  const fields = {
    Godwit: api.target().url,
    'Last hour':
      throughput && `${total('accepted')} accepted, ${total('delivered')} delivered, ${total('failed')} failed`,
    Overdue:
      overdue && `since ${shortTime(overdue.due_at) ?? ''}, at ${overdue.webhook_id} of ${overdue.organization_id}`,
    'Rejected by inbox': report.rejected_inbox_records || undefined,
    'Not readable': unavailable.join(', ') || undefined,
  };
  printOne(report, fields, options.json);
  if (options.json) return;

  console.log();
  new Table<Service>({ SERVICE: ({ name }) => name, STATE: ({ state }) => state, LAG: ({ lag }) => lag }).print(
    services,
  );
  if (!worst?.length) return;
  console.log();
  new Table<FailingEndpoint>({
    ORGANIZATION: (endpoint) => endpoint.organization_id,
    ENDPOINT: (endpoint) => endpoint.webhook_id,
    STATUS: (endpoint) => endpoint.status,
    FAILED: (endpoint) => endpoint.failed,
    'LAST FAILURE': (endpoint) => endpoint.last_failure?.failure_reason,
  }).print(worst);
}
