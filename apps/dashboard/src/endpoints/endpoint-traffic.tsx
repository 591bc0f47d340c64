import { useQuery } from '@tanstack/react-query';
import { statsQuery } from '../api/queries.ts';
import { Traffic, useRange } from '../charts/traffic.tsx';
import { atLeast } from '../text/numbers.ts';
import { Loaded } from '../ui/loaded.tsx';
import { Figure } from '../ui/section.tsx';
import { useEndpoint } from './endpoint-scope.ts';

export function EndpointTraffic() {
  const { org, endpoint } = useEndpoint();
  return (
    <Loaded query={useQuery(statsQuery(org, endpoint.id, useRange()))}>
      {({ backlog, missed, ...traffic }) => (
        <Traffic traffic={traffic}>
          <Figure
            name="Backlog"
            value={backlog ? atLeast(backlog.due) : '–'}
            note={backlog ? 'waiting for their turn' : 'not known right now'}
          />
          <Figure
            name="Retries"
            value={backlog ? atLeast(backlog.scheduled) : '–'}
            note={backlog ? 'scheduled for later' : 'not known right now'}
          />
          <Figure name="Missed" value={atLeast(missed)} note="sent only by a replay" />
        </Traffic>
      )}
    </Loaded>
  );
}
