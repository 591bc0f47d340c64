import type { Replay } from '../api/types.ts';
import { count, counted } from '../text/numbers.ts';
import type { Tone } from '../ui/notice.tsx';

interface Verdict {
  tone: Tone;
  title: string;
  advice?: string;
}

/** A replay that sent nothing, or not everything, always says so and why. */
export function verdictOn({
  state,
  stop_reason,
  selected,
  delivered,
  failed,
  skipped,
  capped,
  include_missed,
}: Replay): Verdict {
  if (stop_reason === 'requested_while_paused')
    return {
      tone: 'warning',
      title: 'The replay sent nothing, because the endpoint was paused',
      advice: 'Resume it, then replay again.',
    };
  if (state === 'stopped')
    return { tone: 'warning', title: 'A pause stopped the replay', advice: 'Resume the endpoint, then replay again.' };
  if (state === 'queued') return { tone: 'info', title: 'The replay is about to start' };
  if (state === 'running') return { tone: 'info', title: `Replaying ${counted(selected, 'event')}` };
  if (capped)
    return {
      tone: 'warning',
      title: `The replay stopped at its limit of ${counted(selected, 'event')}`,
      advice:
        failed === selected
          ? 'All failed again, and continuing sends the same ones. Repair the receiver, or replay a later period.'
          : `More are waiting. Continue to send the next ones${failed > 0 ? ', after those that failed again' : ''}.`,
    };
  if (selected === 0)
    return {
      tone: 'info',
      title: 'The replay found nothing to send',
      advice: `No undelivered event ${include_missed ? 'failed or was missed' : 'failed'} in its period. Try a longer one${include_missed ? '' : ', or include missed events'}.`,
    };
  if (failed > 0)
    return {
      tone: 'warning',
      title: `${count(failed)} of ${counted(selected, 'replayed event')} failed again`,
      advice: 'A replay tries each event once. The failed attempts say why; replay again when that is put right.',
    };
  return {
    tone: 'good',
    title: `The replay delivered ${counted(delivered, 'event')}`,
    advice: skipped > 0 ? `It skipped ${count(skipped)}, delivered in the meantime or no longer kept.` : undefined,
  };
}
