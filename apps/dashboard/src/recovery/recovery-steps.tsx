import { Check, LoaderCircle, X } from 'lucide-react';
import { Time } from '../ui/time.tsx';
import type { Plan, RecoveryRun } from './use-recovery.ts';

const marks = {
  done: <Check role="img" aria-label="Done" />,
  failed: <X role="img" aria-label="Failed" />,
  running: <LoaderCircle className="spinner" role="img" aria-label="Under way" />,
  waiting: undefined,
};

export function RecoverySteps({ plan, run }: { plan: Plan; run: RecoveryRun }) {
  const reached = run.plan && run.step ? plan.steps.indexOf(run.step) : -1;
  const texts = {
    test: ['Test', 'Check that the receiver answers'],
    resume: ['Resume', 'Send it new events again'],
    replay: [
      'Replay',
      <>
        Failed and missed since <Time at={plan.since} />
      </>,
    ],
  };
  return (
    <ol className="steps" aria-live="polite">
      {plan.steps.map((step, index) => {
        const state = index < reached ? 'done' : index > reached ? 'waiting' : run.stopped ? 'failed' : 'running';
        return (
          <li key={step}>
            <span className={`step-mark ${state}`}>{marks[state] ?? index + 1}</span>
            <div>
              <strong>{texts[step][0]}</strong>
              <div className="muted small">{texts[step][1]}</div>
            </div>
          </li>
        );
      })}
    </ol>
  );
}
