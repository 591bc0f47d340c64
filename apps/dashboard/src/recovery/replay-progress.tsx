import type { Replay } from '../api/types.ts';
import { count } from '../text/numbers.ts';

export function ReplayProgress({ replay: { selected, delivered, failed, skipped } }: { replay: Replay }) {
  if (selected === 0) return null;
  return (
    <div className="progress">
      <progress aria-label="Replay" max={selected} value={delivered + failed + skipped} />
      <span className="small">
        {count(delivered)} of {count(selected)} delivered
        {failed > 0 && `, ${count(failed)} failed`}
        {skipped > 0 && `, ${count(skipped)} skipped`}
      </span>
    </div>
  );
}
