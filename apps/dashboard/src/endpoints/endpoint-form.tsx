import { useMutation } from '@tanstack/react-query';
import { useNavigate } from 'react-router';
import { answerOf, api, byId } from '../api/client.ts';
import type { Endpoint } from '../api/types.ts';
import { paths } from '../shell/paths.ts';
import { Field, type FormValue } from '../ui/form.tsx';
import { FormModal } from '../ui/modal.tsx';
import { SecretModal } from '../ui/secret-modal.tsx';
import { toast } from '../ui/toasts.tsx';
import { useEndpoint } from './endpoint-scope.ts';
import { HeadersField, readHeaders } from './headers-field.tsx';
import { readSubscriptions, SubscriptionsField } from './subscriptions-field.tsx';

export function AddEndpoint({ org, onClose }: { org: string; onClose: () => void }) {
  const navigate = useNavigate();
  const add = useMutation({
    mutationFn: (value: FormValue) => answerOf(api(org).POST('/v1/webhooks', { body: readFields(value) })),
  });
  if (add.data) {
    const { id, secret } = add.data;
    const advice = 'Your receiver needs it to verify that a request came from us.';
    return (
      <SecretModal
        what="signing secret"
        secret={secret}
        advice={advice}
        onClose={() => void navigate(paths.endpoint(org, id))}
      />
    );
  }
  return (
    <FormModal title="Add an endpoint" submit="Add endpoint" action={add} onClose={onClose}>
      <Fields />
    </FormModal>
  );
}

export function EditEndpoint({ onClose }: { onClose: () => void }) {
  const { org, endpoint } = useEndpoint();
  const save = useMutation({
    mutationFn(value: FormValue) {
      const { events, ...rest } = readFields(value);
      // Unchanged subscriptions are left out, since the catalog may no longer hold them.
      const body = { ...rest, events: events.join() === endpoint.events.join() ? undefined : events };
      return answerOf(api(org).PATCH('/v1/webhooks/{id}', { ...byId(endpoint.id), body }));
    },
    onSuccess() {
      toast('Saved the endpoint');
      onClose();
    },
  });
  return (
    <FormModal title="Edit the endpoint" submit="Save" action={save} onClose={onClose}>
      <Fields endpoint={endpoint} />
    </FormModal>
  );
}

function Fields({ endpoint }: { endpoint?: Endpoint }) {
  return (
    <>
      <Field label="URL">
        <input
          name="url"
          type="url"
          required
          maxLength={2048}
          placeholder="https://example.com/webhooks"
          defaultValue={endpoint?.url}
        />
      </Field>
      <Field label="Description">
        <input name="description" maxLength={256} placeholder="Optional" defaultValue={endpoint?.description} />
      </Field>
      <SubscriptionsField initial={endpoint?.events ?? ['*']} />
      <details>
        <summary>Rate limit and custom headers</summary>
        <div className="stack">
          <Field label="Rate limit" hint="Requests a second. Deliveries over it wait their turn.">
            <input
              name="rate_limit"
              type="number"
              min={1}
              max={100_000}
              placeholder="None"
              defaultValue={endpoint?.rate_limit}
            />
          </Field>
          <HeadersField stored={Object.keys(endpoint?.headers ?? {})} />
        </div>
      </details>
    </>
  );
}

function readFields(value: FormValue) {
  return {
    url: value('url'),
    description: value('description'),
    events: readSubscriptions(value),
    rate_limit: Number(value('rate_limit')) || null,
    headers: readHeaders(value),
  };
}
