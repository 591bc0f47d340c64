import { useMutation, useQueryClient } from '@tanstack/react-query';
import { useState } from 'react';
import { replaysQuery } from '../api/queries.ts';
import type { TestResult } from '../api/types.ts';
import { requestReplay, sendTest, setStatus } from '../endpoints/endpoint-actions.ts';
import { useEndpoint } from '../endpoints/endpoint-scope.ts';

export type Step = 'test' | 'resume' | 'replay';

export interface Plan {
  steps: Step[];
  since: string;
}

export type RecoveryRun = ReturnType<typeof useRecovery>;

/** Takes the steps in order, and stops at a failed test: resuming or replaying then would only fail again. */
export function useRecovery() {
  const scope = useEndpoint();
  const queryClient = useQueryClient();
  const [step, setStep] = useState<Step>();
  const run = useMutation({
    async mutationFn({ steps, since }: Plan): Promise<{ failedTest?: TestResult }> {
      setStep('test');
      const test = await sendTest(scope);
      if (test.status === 'failed') return { failedTest: test };
      if (steps.includes('resume')) {
        setStep('resume');
        await setStatus(scope, 'active');
      }
      if (steps.includes('replay')) {
        setStep('replay');
        await requestReplay(scope, { since, include_missed: true });
      }
      // The panel gives way only when there is a new status and a replay to show instead.
      await queryClient.invalidateQueries({ queryKey: ['endpoint'] });
      await queryClient.invalidateQueries(replaysQuery(scope.org, scope.endpoint.id));
      return {};
    },
  });
  const failedTest = run.data?.failedTest;
  const stopped = run.isError || failedTest !== undefined;
  return {
    start: run.mutate,
    forget: run.reset,
    running: run.isPending,
    stopped,
    /** Of the run that is under way or has stopped short. */
    plan: run.isPending || stopped ? run.variables : undefined,
    step,
    failedTest,
    error: run.error,
  };
}
