import { useMutation } from '@tanstack/react-query';
import { useNavigate } from 'react-router';
import { answerOf, api, byId } from '../api/client.ts';
import { useCaller } from '../session/caller.ts';
import { paths } from '../shell/paths.ts';
import { counted } from '../text/numbers.ts';
import { Tags } from '../ui/badge.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { Copyable } from '../ui/copy.tsx';
import type { FormValue } from '../ui/form.tsx';
import { ModalButton } from '../ui/modal-button.tsx';
import { FormModal } from '../ui/modal.tsx';
import { SecretModal } from '../ui/secret-modal.tsx';
import { Facts, Section } from '../ui/section.tsx';
import { Time } from '../ui/time.tsx';
import { useEndpoint } from './endpoint-scope.ts';

export function SettingsTab() {
  const { endpoint } = useEndpoint();
  const { read_only } = useCaller();
  return (
    <div className="card sections">
      <Section title="Configuration">
        <Facts
          of={{
            ID: <Copyable text={endpoint.id} what="ID" />,
            URL: <code>{endpoint.url}</code>,
            Events: <Tags names={endpoint.events} />,
            'Rate limit': endpoint.rate_limit ? `${counted(endpoint.rate_limit, 'request')} a second` : 'None',
            'Custom headers': endpoint.headers ? <Tags names={Object.keys(endpoint.headers)} /> : 'None',
            Created: <Time at={endpoint.created_at} />,
          }}
        />
      </Section>
      <Section
        title="Signing secret"
        about={
          <>
            The current secret ends in <code className="strong">{endpoint.secret_hint}</code>. If it is lost or has
            leaked, rotate it.
          </>
        }
        action={!read_only && <ModalButton modal={(close) => <Rotate onClose={close} />}>Rotate secret</ModalButton>}
      />
      {!read_only && (
        <Section
          title="Delete this endpoint"
          about="To stop deliveries for a while, pause it instead."
          action={
            <ModalButton className="button risky" modal={(close) => <Delete onClose={close} />}>
              Delete
            </ModalButton>
          }
        />
      )}
    </div>
  );
}

function Rotate({ onClose }: { onClose: () => void }) {
  const { org, endpoint } = useEndpoint();
  const rotate = useMutation<{ secret: string }, Error, FormValue>({
    mutationFn: () => answerOf(api(org).POST('/v1/webhooks/{id}/rotate-secret', byId(endpoint.id))),
  });
  if (rotate.data)
    return (
      <SecretModal
        what="signing secret"
        secret={rotate.data.secret}
        advice="Give it to your receiver now."
        onClose={onClose}
      />
    );
  return (
    <FormModal
      title="Rotate the signing secret?"
      about="For a limited time requests are signed with both the old and the new secret, so that your receiver can switch without losing any."
      submit="Rotate"
      action={rotate}
      onClose={onClose}
    />
  );
}

function Delete({ onClose }: { onClose: () => void }) {
  const { org, endpoint } = useEndpoint();
  const navigate = useNavigate();
  const remove = async () => {
    await answerOf(api(org).DELETE('/v1/webhooks/{id}', byId(endpoint.id)));
    await navigate(paths.organization(org), { replace: true });
  };
  return (
    <Confirm
      title="Delete this endpoint?"
      about="Its pending retries are cancelled, and its attempts can no longer be read or replayed. This cannot be undone."
      submit="Delete endpoint"
      done="Deleted the endpoint"
      act={remove}
      onClose={onClose}
    />
  );
}
