import { CirclePause, TriangleAlert } from 'lucide-react';
import type { Health, Quota } from '../api/types.ts';
import { useEndpoint } from '../endpoints/endpoint-scope.ts';
import { Answer } from '../attempts/answer.tsx';
import { useCaller } from '../session/caller.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { Problem } from '../ui/notice.tsx';
import { TimeAndDistance } from '../ui/time.tsx';
import { outageStart } from './outage.ts';
import { QuotaLeft } from './quota-left.tsx';
import { RecoverySteps } from './recovery-steps.tsx';
import type { RecoveryRun, Step } from './use-recovery.ts';

interface Props {
  health: Health | undefined;
  quota: Quota | undefined;
  run: RecoveryRun;
}

const inWords = new Intl.ListFormat('en-GB');

export function OutagePanel({ health, quota, run }: Props) {
  const { endpoint } = useEndpoint();
  const { read_only } = useCaller();
  const paused = endpoint.status === 'paused';
  const steps = (['test', paused && 'resume', quota?.remaining !== 0 && 'replay'] as const).filter(
    (step): step is Step => step !== false,
  );
  const known = health?.status === endpoint.status ? outageStart(health) : undefined;
  // A second try keeps the start of the first, which a successful test has erased from health.
  const plan = { steps, since: run.plan?.since ?? known ?? endpoint.created_at };
  return (
    <section className={`card outage ${paused ? 'bad' : 'warning'}`} aria-labelledby="outage">
      <div className="outage-head">
        {paused ? <CirclePause /> : <TriangleAlert />}
        <div>
          <h2 id="outage">
            {
              {
                paused: 'This endpoint is paused and gets no events',
                degraded: 'Deliveries to this endpoint are failing',
                active: 'The receiver works again',
              }[endpoint.status]
            }
          </h2>
          {health && <Diagnosis health={health} />}
        </div>
      </div>
      <div className="outage-body">
        <RecoverySteps plan={run.plan ?? plan} run={run} />
        <div className="outage-action">
          {read_only ? (
            <p className="muted">Recovering needs a link that is not read-only.</p>
          ) : (
            <ActionButton className="button primary" busy={run.running} onClick={() => run.start(plan)}>
              {inWords.format(run.running && run.plan ? run.plan.steps : steps).replace('test', 'Test')}
            </ActionButton>
          )}
          {quota && <QuotaLeft quota={quota} />}
        </div>
      </div>
      {run.stopped && (
        <div className="outage-result stack">
          {run.failedTest && (
            <>
              <p>
                The test failed, so nothing was resumed or replayed. Repair the receiver or edit the URL, then try
                again.
              </p>
              <Answer {...run.failedTest} failure_reason={run.failedTest.error} />
            </>
          )}
          <Problem error={run.error} />
        </div>
      )}
    </section>
  );
}

function Diagnosis({ health: { failing_since, last_error, paused_at, pauses_at, data } }: { health: Health }) {
  return (
    <p>
      {failing_since && (
        <>
          Failing since <TimeAndDistance at={failing_since} />.{' '}
        </>
      )}
      {last_error && <b>{last_error}. </b>}
      {paused_at && (
        <>
          Paused {data[0]?.cause === 'paused_automatically' ? 'automatically' : 'by hand'} on{' '}
          <TimeAndDistance at={paused_at} />.
        </>
      )}
      {pauses_at && (
        <>
          Retries go on, but without a success it is paused on <TimeAndDistance at={pauses_at} />.
        </>
      )}
    </p>
  );
}
