import { useQuery } from '@tanstack/react-query';
import { useEffect } from 'react';
import { healthQuery, replaysQuery } from '../api/queries.ts';
import { useEndpoint } from '../endpoints/endpoint-scope.ts';
import { Problem } from '../ui/notice.tsx';
import { LatestReplay } from './latest-replay.tsx';
import { Leftovers } from './leftovers.tsx';
import { OutagePanel } from './outage-panel.tsx';
import { useRecovery } from './use-recovery.ts';

/** What is wrong with the endpoint, and the way out. It follows from the API alone, so a reload loses nothing. */
export function Recovery() {
  const { org, endpoint } = useEndpoint();
  const health = useQuery(healthQuery(org, endpoint.id)).data;
  const { data: replays, error } = useQuery(replaysQuery(org, endpoint.id));
  const run = useRecovery();
  const latest = replays?.data[0];
  // The test and the resume make the endpoint active before the last step is taken.
  const inOutage = endpoint.status !== 'active' || run.running || run.error !== null;
  const { forget } = run;
  useEffect(() => {
    if (!inOutage) forget();
  }, [inOutage, forget]);
  return (
    <>
      {inOutage && <OutagePanel health={health} quota={replays?.quota} run={run} />}
      <Problem error={error} />
      {replays && <LatestReplay replay={latest} quota={replays.quota} />}
      {!inOutage && replays && <Leftovers health={health} latest={latest} quota={replays.quota} />}
    </>
  );
}
