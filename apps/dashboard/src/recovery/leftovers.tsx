import { useQuery } from '@tanstack/react-query';
import { Link } from 'react-router';
import { eventsQuery, statsQuery } from '../api/queries.ts';
import type { Health, Quota, Replay } from '../api/types.ts';
import { useRange } from '../charts/traffic.tsx';
import { useEndpoint } from '../endpoints/endpoint-scope.ts';
import { paths } from '../shell/paths.ts';
import { Notice } from '../ui/notice.tsx';
import { QuotaLeft } from './quota-left.tsx';
import { ReplayButton } from './replay-button.tsx';

/** The log and the counts trail a replay by a moment. */
const SETTLING_MS = 3000;

const explanations = {
  missed: 'It missed some while it was paused or far behind. Only a replay sends them.',
  failed: 'Some have used up their retries. Only a replay sends them again.',
  pending: 'Some from the outage still wait for a retry, which can be hours away.',
};

/** An endpoint can turn active without a replay: by itself, or through a test, a new URL or a plain resume. */
export function Leftovers({
  health,
  latest,
  quota,
}: {
  health: Health | undefined;
  latest: Replay | undefined;
  quota: Quota;
}) {
  const { org, endpoint } = useEndpoint();
  const stats = useQuery(statsQuery(org, endpoint.id, useRange()));
  const failed = useQuery(eventsQuery(org, { webhook_id: endpoint.id, state: 'failed', limit: 1 }));
  const readAt = Math.min(stats.dataUpdatedAt, failed.dataUpdatedAt);
  const change = health?.data[0];
  // Continuing a capped replay would not cover an outage that came after it.
  const toContinue = latest?.capped && !(change?.cause === 'resumed' && change.changed_at > latest.requested_at);
  if (latest && (toContinue || !latest.finished_at || readAt < Date.parse(latest.finished_at) + SETTLING_MS))
    return null;

  const repairedByHand = change && change.cause !== 'delivery_succeeded' && change.cause !== 'redelivery_succeeded';
  const waiting =
    repairedByHand && change.changed_at > (latest?.requested_at ?? '') && stats.data?.backlog?.scheduled.count;
  const state = stats.data?.missed.count
    ? 'missed'
    : failed.data?.data.length
      ? 'failed'
      : waiting
        ? 'pending'
        : undefined;
  if (!state) return null;
  return (
    <Notice
      tone="warning"
      title="Some events have not reached this endpoint"
      action={
        <>
          <Link className="button" to={`${paths.events(org)}?webhook_id=${endpoint.id}&state=${state}`}>
            See which
          </Link>
          <ReplayButton window={{ since: endpoint.created_at, include_missed: true }} quota={quota}>
            Replay them all
          </ReplayButton>
        </>
      }
    >
      <p>{explanations[state]}</p>
      <QuotaLeft quota={quota} />
    </Notice>
  );
}
