import { useMutation } from '@tanstack/react-query';
import type { Quota } from '../api/types.ts';
import { requestReplay } from '../endpoints/endpoint-actions.ts';
import { useEndpoint } from '../endpoints/endpoint-scope.ts';
import { useCaller } from '../session/caller.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { toastProblem } from '../ui/toasts.tsx';

interface Props {
  window: Parameters<typeof requestReplay>[1];
  quota: Quota;
  children: string;
}

/** Absent whenever the replay would be refused, or would send nothing. */
export function ReplayButton({ window, quota, children }: Props) {
  const scope = useEndpoint();
  const { read_only } = useCaller();
  const replay = useMutation({ mutationFn: () => requestReplay(scope, window), onError: toastProblem });
  if (read_only || quota.remaining === 0 || scope.endpoint.status === 'paused') return null;
  return (
    <ActionButton className="button primary" busy={replay.isPending} onClick={() => replay.mutate()}>
      {children}
    </ActionButton>
  );
}
