import type { Quota } from '../api/types.ts';
import { counted } from '../text/numbers.ts';
import { TimeAndDistance } from '../ui/time.tsx';

export function QuotaLeft({ quota: { remaining, limit, resets_at } }: { quota: Quota }) {
  return (
    <p className="muted small">
      {remaining > 0 ? (
        `${remaining} of ${counted(limit, 'replay')} left today`
      ) : (
        <>
          No replays are left until <TimeAndDistance at={resets_at} />. Single events can still be resent.
        </>
      )}
    </p>
  );
}
