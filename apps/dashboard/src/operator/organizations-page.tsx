import { useQuery } from '@tanstack/react-query';
import { Building2, Plus } from 'lucide-react';
import { Link } from 'react-router';
import { organizationsQuery } from '../api/queries.ts';
import { paths } from '../shell/paths.ts';
import { useAddress } from '../ui/address.ts';
import { Empty } from '../ui/empty.tsx';
import { Filters, TextFilter } from '../ui/filters.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ModalButton } from '../ui/modal-button.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Pager } from '../ui/pager.tsx';
import { Table } from '../ui/table.tsx';
import { Time } from '../ui/time.tsx';
import { OrganizationForm } from './organization-form.tsx';

export function OrganizationsPage() {
  const { get, page } = useAddress();
  const search = get('search');
  return (
    <>
      <PageHeader title="Organizations" about="Your customers. Open one to see what it sees.">
        <ModalButton className="button primary" modal={(close) => <OrganizationForm onClose={close} />}>
          <Plus />
          Add organization
        </ModalButton>
      </PageHeader>
      <section className="section">
        <Filters names={['search']}>
          <TextFilter name="search" label="Name or ID" />
        </Filters>
        <Loaded query={useQuery(organizationsQuery({ search, ...page }))}>
          {(found) => (
            <>
              <Table
                label="Organizations"
                rows={found.data}
                keyOf={({ id }) => id}
                columns={[
                  {
                    name: 'Organization',
                    kind: 'wide',
                    cell: ({ id, name }) => (
                      <Link className="row-link clip" to={paths.organization(id)}>
                        <strong>{name}</strong> <code className="muted aside">{id}</code>
                      </Link>
                    ),
                  },
                  {
                    name: 'Owners',
                    cell: ({ owner_emails }) => (
                      <span className="muted clip reason">{owner_emails.join(', ') || 'None'}</span>
                    ),
                  },
                  { name: 'Created', kind: 'number', cell: ({ created_at }) => <Time at={created_at} /> },
                ]}
                empty={
                  search ? (
                    <Empty
                      icon={Building2}
                      title="No organizations match"
                      advice="Try a shorter part of the name or ID."
                    />
                  ) : (
                    <Empty
                      icon={Building2}
                      title="No organizations yet"
                      advice="Add one here, or have your application make a portal link for a customer."
                    />
                  )
                }
              />
              <Pager cursors={found} />
            </>
          )}
        </Loaded>
      </section>
    </>
  );
}
