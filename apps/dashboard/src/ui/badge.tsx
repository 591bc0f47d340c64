import type { Endpoint, EventState, Replay, Status } from '../api/types.ts';
import type { Tone } from './notice.tsx';

type State = Endpoint['status'] | EventState | Replay['state'] | Status['services'][number]['state'];

const tones: Record<State, Tone | 'neutral'> = {
  active: 'good',
  degraded: 'warning',
  paused: 'bad',
  delivered: 'good',
  pending: 'info',
  failed: 'bad',
  missed: 'warning',
  cancelled: 'neutral',
  unmatched: 'neutral',
  queued: 'neutral',
  running: 'info',
  completed: 'good',
  stopped: 'warning',
  up: 'good',
  down: 'bad',
  off: 'neutral',
  unknown: 'neutral',
};

export function Badge({ state, detail }: { state: State; detail?: string | number | null }) {
  return (
    <span className={`badge ${tones[state]}`}>
      {state.charAt(0).toUpperCase() + state.slice(1)}
      {detail && <span className="badge-detail"> {detail}</span>}
    </span>
  );
}

export function Tags({ names, most = Infinity }: { names: string[]; most?: number }) {
  return (
    <span className="tags">
      {names.slice(0, most).map((name) => (
        <code key={name}>{name === '*' ? 'all events' : name}</code>
      ))}
      {names.length > most && <span className="muted small">+{names.length - most}</span>}
    </span>
  );
}
