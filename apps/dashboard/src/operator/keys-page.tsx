import { PageHeader } from '../ui/page-header.tsx';
import { publisherKeys } from './key-calls.ts';
import { Keys } from './keys.tsx';

export function KeysPage() {
  return (
    <>
      <PageHeader title="Keys" about="An organization’s own keys are in its settings." />
      <Keys
        title="Publisher keys"
        about="For your application: they publish events, put organizations and make portal links."
        calls={publisherKeys}
      />
    </>
  );
}
