import type { EndpointSummary } from '../api/types.ts';
import { counted, successRate } from '../text/numbers.ts';
import { Distance } from '../ui/time.tsx';

const NOTHING = <span className="muted">–</span>;

export function SuccessRate({ summary }: { summary: EndpointSummary | undefined }) {
  if (!summary || summary.success_rate === null) return NOTHING;
  const { delivered, failed, success_rate } = summary;
  return (
    <>
      <div className="rate">
        <span className="meter">
          <i style={{ width: `${100 * success_rate}%` }} />
        </span>
        {successRate(delivered, failed)}
      </div>
      <div className="muted small">{counted(delivered + failed, 'attempt')}</div>
    </>
  );
}

export function LastFailure({ summary }: { summary: EndpointSummary | undefined }) {
  if (!summary?.last_failure) return NOTHING;
  const { failure_reason, attempted_at } = summary.last_failure;
  return (
    <>
      <div className="clip reason">{failure_reason}</div>
      <div className="muted small">
        <Distance to={attempted_at} />
      </div>
    </>
  );
}
