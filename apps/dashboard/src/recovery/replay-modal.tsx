import { useMutation, useQuery } from '@tanstack/react-query';
import { useState } from 'react';
import { replaysQuery } from '../api/queries.ts';
import { requestReplay } from '../endpoints/endpoint-actions.ts';
import { useEndpoint } from '../endpoints/endpoint-scope.ts';
import { fromField, toField } from '../text/times.ts';
import { Checkbox, Field, type FormValue } from '../ui/form.tsx';
import { FormModal } from '../ui/modal.tsx';
import { Notice } from '../ui/notice.tsx';
import { useZone } from '../ui/time.tsx';
import { QuotaLeft } from './quota-left.tsx';

const DAY_MS = 24 * 3_600_000;

export function ReplayModal({ onClose }: { onClose: () => void }) {
  const scope = useEndpoint();
  const zone = useZone();
  const [dayAgo] = useState(() => Date.now() - DAY_MS);
  const quota = useQuery(replaysQuery(scope.org, scope.endpoint.id)).data?.quota;
  const paused = scope.endpoint.status === 'paused';
  const replay = useMutation({
    mutationFn: (value: FormValue) =>
      requestReplay(scope, {
        since: fromField(value('since'), zone),
        // The last minute counts in full.
        until: fromField(value('until') && `${value('until')}:59.999`, zone),
        include_missed: Boolean(value('include_missed')),
      }),
    onSuccess: onClose,
  });
  return (
    <FormModal
      title="Replay a period"
      about="Each event that failed in the period, and was never delivered, is sent once more."
      submit="Start replay"
      action={replay}
      disabled={paused || quota?.remaining === 0}
      onClose={onClose}
    >
      {paused && (
        <Notice tone="warning" title="A paused endpoint gets no replay">
          Resume it first.
        </Notice>
      )}
      <div className="halves">
        <Field label="From" hint={zone ?? 'Local time'}>
          <input name="since" type="datetime-local" required defaultValue={toField(dayAgo, zone)} />
        </Field>
        <Field label="To" hint="Empty means up to now">
          <input name="until" type="datetime-local" />
        </Field>
      </div>
      <Checkbox name="include_missed" defaultChecked>
        Also send missed events, such as those published during a pause
      </Checkbox>
      {quota && <QuotaLeft quota={quota} />}
    </FormModal>
  );
}
