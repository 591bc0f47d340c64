import { useMutation, useQuery } from '@tanstack/react-query';
import { KeyRound, Plus } from 'lucide-react';
import type { Key } from '../api/types.ts';
import { useAddress } from '../ui/address.ts';
import { Confirm } from '../ui/confirm.tsx';
import { Empty } from '../ui/empty.tsx';
import { Field, type FormValue } from '../ui/form.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ModalButton } from '../ui/modal-button.tsx';
import { FormModal } from '../ui/modal.tsx';
import { Pager } from '../ui/pager.tsx';
import { SecretModal } from '../ui/secret-modal.tsx';
import { Section } from '../ui/section.tsx';
import { Table } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';
import type { KeyCalls } from './key-calls.ts';

export function Keys({ title, about, calls }: { title: string; about: string; calls: KeyCalls }) {
  const { page } = useAddress();
  const keys = useQuery({
    queryKey: ['keys', calls.org, page],
    queryFn: () => calls.list(page),
    refetchInterval: false,
  });
  const create = (
    <ModalButton modal={(close) => <CreateKey calls={calls} onClose={close} />}>
      <Plus />
      Create key
    </ModalButton>
  );
  return (
    <Section title={title} about={about} action={create}>
      <Loaded query={keys}>
        {(found) => (
          <>
            <Table
              label={title}
              rows={found.data}
              keyOf={({ id }) => id}
              columns={[
                {
                  name: 'Description',
                  kind: 'wide',
                  cell: ({ id, description }) => <strong className="clip">{description || id}</strong>,
                },
                { name: 'Key', cell: ({ key_hint }) => <code>gw_…{key_hint}</code> },
                { name: 'Created', cell: ({ created_at }) => <Time at={created_at} /> },
                { name: 'Actions', kind: 'actions', cell: (key) => <RevokeButton calls={calls} of={key} /> },
              ]}
              empty={
                <Empty
                  icon={KeyRound}
                  title="No keys yet"
                  advice="Create one for each program that calls the API, so that each can be revoked alone."
                />
              }
            />
            <Pager cursors={found} />
          </>
        )}
      </Loaded>
    </Section>
  );
}

function CreateKey({ calls, onClose }: { calls: KeyCalls; onClose: () => void }) {
  const create = useMutation({ mutationFn: (value: FormValue) => calls.create(value('description')) });
  if (create.data)
    return (
      <SecretModal what="key" secret={create.data.key} advice="Keep it with your other secrets." onClose={onClose} />
    );
  return (
    <FormModal title="Create a key" submit="Create" action={create} onClose={onClose}>
      <Field label="Description" hint="Where it will be used.">
        <input name="description" maxLength={256} placeholder="Optional" />
      </Field>
    </FormModal>
  );
}

function RevokeButton({ calls, of: { id, key_hint } }: { calls: KeyCalls; of: Key }) {
  return (
    <ModalButton
      className="button quiet"
      modal={(close) => (
        <Confirm
          title={`Revoke the key that ends in ${key_hint}?`}
          about={`Calls with it are refused from now on${calls.org ? '' : ', and so are the portal links that it made'}. This cannot be undone.`}
          submit="Revoke key"
          done="Revoked the key"
          act={() => calls.revoke(id)}
          onClose={close}
        />
      )}
    >
      Revoke
    </ModalButton>
  );
}
