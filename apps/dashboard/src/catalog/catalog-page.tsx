import { useQuery } from '@tanstack/react-query';
import { BookOpen, Plus } from 'lucide-react';
import { Link } from 'react-router';
import { useAddress } from '../ui/address.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { Empty } from '../ui/empty.tsx';
import { Loaded } from '../ui/loaded.tsx';
import { ModalButton } from '../ui/modal-button.tsx';
import { Modal } from '../ui/modal.tsx';
import { PageHeader } from '../ui/page-header.tsx';
import { Table, type Column } from '../ui/table.tsx';
import { catalogQuery, type EventType } from './catalog-query.ts';
import { EventTypeButtons, EventTypeForm } from './event-type-form.tsx';

const actions: Column<EventType> = {
  name: 'Actions',
  kind: 'actions',
  cell: (type) => <EventTypeButtons type={type} />,
};

export function CatalogPage({ editable }: { editable?: boolean }) {
  const catalog = useQuery(catalogQuery);
  const { get, set, linkTo } = useAddress();
  const opened = catalog.data?.find(({ name }) => name === get('type'));
  return (
    <>
      <PageHeader title="Event types" about="The events that an endpoint can subscribe to.">
        {editable && (
          <ModalButton className="button primary" modal={(close) => <EventTypeForm onClose={close} />}>
            <Plus />
            Add event type
          </ModalButton>
        )}
      </PageHeader>
      <Loaded query={catalog}>
        {(types) => (
          <Table
            label="Event types"
            rows={types}
            keyOf={({ name }) => name}
            columns={[
              {
                name: 'Event type',
                kind: 'wide',
                cell: ({ name, description }) => (
                  <>
                    <Link className="row-link" to={linkTo({ type: name })}>
                      <code className="strong">{name}</code>
                    </Link>
                    <div className="muted">{description}</div>
                  </>
                ),
              },
              ...(editable ? [actions] : []),
            ]}
            empty={
              <Empty
                icon={BookOpen}
                title="The catalog is empty"
                advice={
                  editable
                    ? 'Add your event types, and customers pick from a list. From then on, new subscriptions must match it.'
                    : 'An endpoint can subscribe to any type by name, or to all events.'
                }
              />
            }
          />
        )}
      </Loaded>
      {opened && (
        <Modal sheet title={opened.name} about={opened.description} onClose={() => set({ type: undefined })}>
          {opened.example ? (
            <CodeBlock title="Example data" text={opened.example} json />
          ) : (
            <p className="muted">This type has no example.</p>
          )}
        </Modal>
      )}
    </>
  );
}
