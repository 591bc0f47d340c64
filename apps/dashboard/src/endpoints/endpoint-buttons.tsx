import { useMutation } from '@tanstack/react-query';
import { History, Pause, Pencil, Play, Send } from 'lucide-react';
import { ReplayModal } from '../recovery/replay-modal.tsx';
import { ActionButton } from '../ui/action-button.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { ModalButton } from '../ui/modal-button.tsx';
import { toast, toastProblem } from '../ui/toasts.tsx';
import { setStatus } from './endpoint-actions.ts';
import { EditEndpoint } from './endpoint-form.tsx';
import { useEndpoint } from './endpoint-scope.ts';
import { TestModal } from './test-modal.tsx';

export function EndpointButtons() {
  const scope = useEndpoint();
  const resume = useMutation({
    mutationFn: () => setStatus(scope, 'active'),
    onSuccess: () => toast('Resumed the endpoint'),
    onError: toastProblem,
  });
  return (
    <>
      <ModalButton modal={(close) => <TestModal onClose={close} />}>
        <Send />
        Send a test
      </ModalButton>
      <ModalButton modal={(close) => <ReplayModal onClose={close} />}>
        <History />
        Replay
      </ModalButton>
      {scope.endpoint.status === 'paused' ? (
        <ActionButton busy={resume.isPending} onClick={() => resume.mutate()}>
          <Play />
          Resume
        </ActionButton>
      ) : (
        <ModalButton
          modal={(close) => (
            <Confirm
              title="Pause this endpoint?"
              about="It gets no events or retries until you resume it. What it misses can be replayed for as long as the log keeps it."
              submit="Pause endpoint"
              done="Paused the endpoint"
              act={() => setStatus(scope, 'paused')}
              onClose={close}
            />
          )}
        >
          <Pause />
          Pause
        </ModalButton>
      )}
      <ModalButton modal={(close) => <EditEndpoint onClose={close} />}>
        <Pencil />
        Edit
      </ModalButton>
    </>
  );
}
