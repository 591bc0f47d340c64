import { useMutation } from '@tanstack/react-query';
import { useNavigate } from 'react-router';
import { answerOf, api, byId } from '../api/client.ts';
import { isRefusal } from '../api/refusal.ts';
import type { Organization } from '../api/types.ts';
import { paths } from '../shell/paths.ts';
import { Field, listed, type FormValue } from '../ui/form.tsx';
import { FormModal } from '../ui/modal.tsx';

export function OrganizationForm({ organization, onClose }: { organization?: Organization; onClose: () => void }) {
  const navigate = useNavigate();
  const save = useMutation({
    async mutationFn(value: FormValue) {
      const id = organization?.id ?? (await unused(value('id')));
      const body = { name: value('name'), owner_emails: addresses(value('owners')) };
      return answerOf(api().PUT('/v1/organizations/{id}', { ...byId(id), body }));
    },
    onSuccess: ({ id }) => (organization ? onClose() : navigate(paths.organization(id))),
  });
  return (
    <FormModal
      title={organization ? 'Edit the organization' : 'Add an organization'}
      submit="Save"
      action={save}
      onClose={onClose}
    >
      {!organization && (
        <Field label="ID" hint="Your own ID for this customer: letters, digits, dashes and underscores.">
          <input name="id" className="mono" required pattern="\s*[\w\-]{1,64}\s*" />
        </Field>
      )}
      <Field label="Name">
        <input name="name" required maxLength={256} defaultValue={organization?.name} />
      </Field>
      <Field label="Owners" hint="Email addresses, separated by commas. They are told when an endpoint fails.">
        <input name="owners" defaultValue={organization?.owner_emails.join(', ')} />
      </Field>
    </FormModal>
  );
}

/** The API would name a wrong one only by its place in the list. */
function addresses(text: string): string[] {
  const entries = listed(text);
  const wrong = entries.find((entry) => !/^[^<>@]+@[^<>@]+$/.test(entry));
  if (wrong) throw new Error(`“${wrong}” is not an email address. Give the addresses alone, without names.`);
  return entries;
}

/** The call that creates an organization would also replace one. */
async function unused(id: string): Promise<string> {
  const existing = await answerOf(api().GET('/v1/organizations/{id}', byId(id))).catch((error: unknown) => {
    if (!isRefusal(error, 404)) throw error;
  });
  if (existing) throw new Error(`The ID ${id} already belongs to ${existing.name}.`);
  return id;
}
