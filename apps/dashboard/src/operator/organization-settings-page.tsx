import { useQuery } from '@tanstack/react-query';
import { useNavigate } from 'react-router';
import { answerOf, api, byId } from '../api/client.ts';
import { organizationQuery } from '../api/queries.ts';
import { useOrganizationId } from '../shell/organization-frame.tsx';
import { Confirm } from '../ui/confirm.tsx';
import { Copyable } from '../ui/copy.tsx';
import { Field } from '../ui/form.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ModalButton } from '../ui/modal-button.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Facts, Section } from '../ui/section.tsx';
import { organizationKeys } from './key-calls.ts';
import { Keys } from './keys.tsx';
import { OrganizationForm } from './organization-form.tsx';
import { PortalLinkForm } from './portal-link-form.tsx';

export function OrganizationSettingsPage() {
  const org = useOrganizationId();
  return (
    <Loaded query={useQuery(organizationQuery(org))}>
      {(organization) => (
        <>
          <PageHeader title="Settings" about="Only operators see this page." />
          <div className="card sections">
            <Section
              title="Organization"
              action={
                <ModalButton modal={(close) => <OrganizationForm organization={organization} onClose={close} />}>
                  Edit
                </ModalButton>
              }
            >
              <Facts
                of={{
                  ID: <Copyable text={org} what="ID" />,
                  Name: organization.name,
                  Owners: organization.owner_emails.join(', ') || 'None, so nobody is told when an endpoint fails',
                }}
              />
            </Section>
            <Section
              title="Portal link"
              about="Whoever has the link can use this organization’s dashboard until it expires."
              action={
                <ModalButton modal={(close) => <PortalLinkForm org={org} onClose={close} />}>Create link</ModalButton>
              }
            />
            <Section
              title="Delete this organization"
              about="Stops its deliveries and erases its endpoints, keys and log."
              action={
                <ModalButton className="button risky" modal={(close) => <Delete org={org} onClose={close} />}>
                  Delete
                </ModalButton>
              }
            />
          </div>
          <Keys
            title="Organization keys"
            about="They manage and read this organization only, and cannot publish."
            calls={organizationKeys(org)}
          />
        </>
      )}
    </Loaded>
  );
}

function Delete({ org, onClose }: { org: string; onClose: () => void }) {
  const navigate = useNavigate();
  const remove = async () => {
    await answerOf(api().DELETE('/v1/organizations/{id}', byId(org)));
    await navigate('/organizations', { replace: true });
  };
  return (
    <Confirm
      title="Delete this organization?"
      about="Its endpoints, keys and log are erased. This cannot be undone."
      submit="Delete organization"
      done="Deleted the organization"
      act={remove}
      onClose={onClose}
    >
      <Field label={`Type ${org} to confirm`}>
        <input required pattern={org} autoComplete="off" />
      </Field>
    </Confirm>
  );
}
