import { useQuery } from '@tanstack/react-query';
import { SearchX } from 'lucide-react';
import type { ReactNode } from 'react';
import { Link } from 'react-router';
import { attemptsQuery, eventQuery } from '../api/queries.ts';
import type { Attempt, EventState } from '../api/types.ts';
import { useEndpoint } from '../endpoints/endpoint-scope.ts';
import { ResendButton } from '../recovery/resend-button.tsx';
import { paths } from '../shell/paths.ts';
import { duration } from '../text/numbers.ts';
import { useAddress } from '../ui/address.ts';
import { Badge } from '../ui/badge.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { Empty } from '../ui/empty.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { Modal } from '../ui/modal.tsx';
import { Facts } from '../ui/section.tsx';
import { TimeAndDistance } from '../ui/time.tsx';
import { Answer } from './answer.tsx';
import { tryText } from './attempts-table.tsx';

/** Open while the address names an attempt and its event. */
export function AttemptSheet() {
  const { get, set } = useAddress();
  const [id, eventId] = [get('attempt'), get('of')];
  if (!id || !eventId) return null;
  return (
    <Modal sheet title="Attempt" onClose={() => set({ attempt: undefined, of: undefined })}>
      <Details id={id} eventId={eventId} />
    </Modal>
  );
}

function Details({ id, eventId }: { id: string; eventId: string }) {
  const scope = useEndpoint();
  const { org, endpoint } = scope;
  const attempts = useQuery(attemptsQuery(org, endpoint.id, { event_id: eventId, limit: 100 }));
  const event = useQuery(eventQuery(org, eventId));
  const state = event.data?.deliveries.find(({ webhook_id }) => webhook_id === endpoint.id)?.state;
  return (
    <Loaded query={attempts}>
      {({ data: all }) => {
        const attempt = all.find((each) => each.id === id);
        if (!attempt)
          return (
            <Empty
              icon={SearchX}
              title="This attempt is not in the log"
              advice="Attempts are deleted after some days. Close this to see the newer ones."
            />
          );
        return (
          <>
            <Answer {...attempt} />
            <Facts
              of={{
                Event: (
                  <Link className="link" to={paths.event(org, eventId)}>
                    <code>{eventId}</code>
                  </Link>
                ),
                Type: <code>{attempt.event_type}</code>,
                'Sent to': <code>{attempt.url}</code>,
                Time: <TimeAndDistance at={attempt.attempted_at} />,
                Took: duration(attempt.response_duration_ms),
                Try: tryText(attempt),
                'Next try': attempt.status === 'failed' && nextTry(all, state),
                'Delivery now': state && <Badge state={state} />,
              }}
            />
            <Loaded query={event} missing={<p className="muted">The body of this event is no longer kept.</p>}>
              {({ body }) => (
                <>
                  <CodeBlock title="Request body" text={body} json />
                  <div className="row end">
                    <ResendButton {...scope} eventId={eventId} />
                  </div>
                </>
              )}
            </Loaded>
          </>
        );
      }}
    </Loaded>
  );
}

/** Of the delivery as it stands now: what an older attempt planned may have happened, or been called off. */
function nextTry(newestFirst: Attempt[], state: EventState | undefined): ReactNode {
  if (newestFirst.some(({ status }) => status === 'delivered')) return 'None, as another attempt delivered it';
  const at = newestFirst.find(({ trigger }) => trigger !== 'replay')?.next_attempt_at;
  return at && (state ?? 'pending') === 'pending' ? <TimeAndDistance at={at} /> : 'None. Resend it, or replay.';
}
