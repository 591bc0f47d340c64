import { useMutation } from '@tanstack/react-query';
import type { TestResult } from '../api/types.ts';
import { Answer } from '../attempts/answer.tsx';
import { EventTypeNames } from '../catalog/event-type-names.tsx';
import { CodeBlock } from '../ui/code-block.tsx';
import { Field, type FormValue } from '../ui/form.tsx';
import { FormModal } from '../ui/modal.tsx';
import { sendTest } from './endpoint-actions.ts';
import { useEndpoint } from './endpoint-scope.ts';

export function TestModal({ onClose }: { onClose: () => void }) {
  const scope = useEndpoint();
  const test = useMutation({ mutationFn: (value: FormValue) => sendTest(scope, value('event_type') || undefined) });
  return (
    <FormModal
      title="Send a test"
      about="One signed request with empty data. It is not retried or logged, and also works while the endpoint is paused."
      submit={test.data ? 'Send again' : 'Send'}
      action={test}
      onClose={onClose}
    >
      <Field label="Event type">
        <input name="event_type" list="event-types" placeholder="Optional" autoComplete="off" spellCheck={false} />
      </Field>
      <EventTypeNames id="event-types" />
      {test.data && <TestExchange result={test.data} />}
    </FormModal>
  );
}

function TestExchange({ result }: { result: TestResult }) {
  const headers = Object.entries(result.request_headers).map(([name, value]) => `${name}: ${value}`);
  return (
    <>
      <Answer {...result} failure_reason={result.error} />
      <CodeBlock title="Request headers" text={headers.join('\n')} />
      <CodeBlock title="Request body" text={result.request_body} json />
    </>
  );
}
