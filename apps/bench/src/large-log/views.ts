import { timeViews } from '@godwit/testing/browser';
import { LOOPBACK } from '../loopback.ts';
import { align, format } from '../report.ts';
import { LARGE, type Contents, type Install } from './install.ts';

/** The dashboard's views of the large organization, its busy endpoint and that one's oldest event. */
export async function measureViews({ godwit }: Install, { endpoints, firstEventId }: Contents): Promise<string> {
  const path = `/v1/webhooks/${endpoints.busy}/attempts?event_id=${firstEventId}`;
  const { data } = await godwit.api.json<{ data: { id: string }[] }>('GET', path, undefined, LARGE);
  const times = await timeViews(
    { url: `http://${LOOPBACK}:${godwit.port}`, adminKey: godwit.adminKey },
    { organizationId: LARGE, endpointId: endpoints.busy, eventId: firstEventId, attemptId: data[0]?.id ?? '' },
  );
  return align([['dashboard', 'usable after ms'], ...times.map(({ view, usableMs }) => [view, format(usableMs)])]);
}
