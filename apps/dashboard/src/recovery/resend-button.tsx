import { useMutation } from '@tanstack/react-query';
import { RotateCw } from 'lucide-react';
import { answerOf, api } from '../api/client.ts';
import type { EndpointScope } from '../endpoints/endpoint-scope.ts';
import { useCaller } from '../session/caller.ts';
import { ActionButton } from '../ui/action-button.tsx';
import { toast, toastProblem } from '../ui/toasts.tsx';

export function ResendButton({ org, endpoint, eventId }: EndpointScope & { eventId: string }) {
  const path = { id: endpoint.id, event_id: eventId };
  const resend = useMutation({
    mutationFn: () => answerOf(api(org).POST('/v1/webhooks/{id}/events/{event_id}/resend', { params: { path } })),
    onSuccess: () => toast('Sending it again. The attempt appears in a moment.'),
    onError: toastProblem,
  });
  if (useCaller().read_only) return null;
  if (endpoint.status === 'paused') return <span className="muted small">Resume the endpoint to resend</span>;
  return (
    <ActionButton busy={resend.isPending} onClick={() => resend.mutate()}>
      <RotateCw />
      Resend
    </ActionButton>
  );
}
