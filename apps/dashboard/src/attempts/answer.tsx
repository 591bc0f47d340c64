import type { Attempt } from '../api/types.ts';
import { adviceFor } from '../text/advice.ts';
import { duration } from '../text/numbers.ts';
import { CodeBlock } from '../ui/code-block.tsx';
import { Notice } from '../ui/notice.tsx';

type Props = Pick<
  Attempt,
  'status' | 'response_status_code' | 'response_duration_ms' | 'response_body' | 'failure_reason'
>;

/** What a receiver made of an attempt or a test. */
export function Answer({
  status,
  response_status_code: code,
  response_duration_ms,
  response_body,
  failure_reason,
}: Props) {
  return (
    <>
      {status === 'delivered' ? (
        <Notice
          tone="good"
          title={`Delivered: the receiver answered ${code ?? ''} in ${duration(response_duration_ms)}`}
        />
      ) : (
        <Notice tone="bad" title={failure_reason ?? 'The request failed'}>
          {adviceFor(code)}
        </Notice>
      )}
      {response_body && <CodeBlock title="Response" text={response_body} />}
    </>
  );
}
