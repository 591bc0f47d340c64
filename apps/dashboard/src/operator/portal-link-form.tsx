import { useMutation } from '@tanstack/react-query';
import { answerOf, api, byId } from '../api/client.ts';
import { Checkbox, Field, type FormValue } from '../ui/form.tsx';
import { FormModal } from '../ui/modal.tsx';
import { SecretModal } from '../ui/secret-modal.tsx';

const HOUR_S = 3600;

export function PortalLinkForm({ org, onClose }: { org: string; onClose: () => void }) {
  const create = useMutation({
    mutationFn(value: FormValue) {
      const body = { expires_in: Number(value('expires_in')), read_only: Boolean(value('read_only')) };
      return answerOf(api().POST('/v1/organizations/{id}/portal', { ...byId(org), body }));
    },
  });
  if (create.data)
    return (
      <SecretModal what="portal link" secret={create.data.url} advice="Treat it like a password." onClose={onClose} />
    );
  return (
    <FormModal title="Create a portal link" submit="Create" action={create} onClose={onClose}>
      <Field label="Expires after">
        <select name="expires_in">
          <option value={HOUR_S}>1 hour</option>
          <option value={24 * HOUR_S}>1 day</option>
          <option value={7 * 24 * HOUR_S}>7 days</option>
        </select>
      </Field>
      <Checkbox name="read_only">Read-only</Checkbox>
    </FormModal>
  );
}
