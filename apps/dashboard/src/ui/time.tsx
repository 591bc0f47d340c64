import { Globe } from 'lucide-react';
import { useSyncExternalStore } from 'react';
import { distanceText, timeText, type Zone } from '../text/times.ts';
import { TabValue, useTabValue } from './tab-value.ts';

const chosenZone = new TabValue('godwit.zone');

export function Time({ at }: { at: string }) {
  const zone = useZone();
  return (
    <time dateTime={at} title={at}>
      {timeText(at, zone)}
      {zone && ` ${zone}`}
    </time>
  );
}

export function Distance({ to }: { to: string }) {
  const second = useSyncExternalStore(everySecond, () => Math.ceil(Date.now() / 1000));
  return (
    <time dateTime={to} title={`${timeText(to, undefined)} local time\n${to}`}>
      {distanceText(to, second * 1000)}
    </time>
  );
}

export function TimeAndDistance({ at }: { at: string }) {
  return (
    <>
      <Time at={at} /> (<Distance to={at} />)
    </>
  );
}

export function useZone(): Zone {
  return useTabValue(chosenZone) === null ? undefined : 'UTC';
}

export function ZoneSwitch() {
  const zone = useZone();
  return (
    <button
      className="button quiet"
      title={zone ? 'Show local times' : 'Show times in UTC'}
      onClick={() => chosenZone.set(zone ? null : 'UTC')}
    >
      <Globe />
      <span className="wide-only">{zone ?? 'Local time'}</span>
    </button>
  );
}

function everySecond(tick: () => void): () => void {
  const timer = setInterval(tick, 1000);
  return () => clearInterval(timer);
}
