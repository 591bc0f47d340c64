import { X } from 'lucide-react';
import { useState } from 'react';
import type { Quota, Replay } from '../api/types.ts';
import { Notice } from '../ui/notice.tsx';
import { QuotaLeft } from './quota-left.tsx';
import { ReplayButton } from './replay-button.tsx';
import { ReplayProgress } from './replay-progress.tsx';
import { verdictOn } from './replay-text.ts';

const NEWS_MS = 10 * 60_000;

/** A replay that left events behind at its limit stays in view until another is made. */
export function LatestReplay({ replay, quota }: { replay: Replay | undefined; quota: Quota }) {
  const [hiddenId, setHiddenId] = useState(() =>
    replay?.finished_at && !replay.capped && Date.now() - Date.parse(replay.finished_at) > NEWS_MS
      ? replay.id
      : undefined,
  );
  if (!replay || replay.id === hiddenId) return null;
  const { id, since, until, include_missed, finished_at, capped } = replay;
  const { tone, title, advice } = verdictOn(replay);
  const afterwards = capped ? (
    <ReplayButton window={{ since, until, include_missed }} quota={quota}>
      Continue the replay
    </ReplayButton>
  ) : (
    <button className="button quiet icon" aria-label="Dismiss" onClick={() => setHiddenId(id)}>
      <X />
    </button>
  );
  return (
    <Notice tone={tone} title={title} action={finished_at && afterwards}>
      {advice && <p>{advice}</p>}
      <div className="row loose">
        <ReplayProgress replay={replay} />
        <QuotaLeft quota={quota} />
      </div>
    </Notice>
  );
}
