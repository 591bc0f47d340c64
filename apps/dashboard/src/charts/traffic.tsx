import type { ReactNode } from 'react';
import type { Range, Stats } from '../api/types.ts';
import { count, duration, successRate, sum } from '../text/numbers.ts';
import { useAddress } from '../ui/address.ts';
import { Figure } from '../ui/section.tsx';
import { Segmented } from '../ui/segmented.tsx';
import { Chart } from './chart.tsx';
import { colours } from './plot.ts';

const FEWEST_STEPS = 12;

const ranges: Record<Range, string> = { '1h': '1 h', '6h': '6 h', '24h': '24 h', retention: 'All' };

/** Figures, with the caller's own after the success rate, above the charts of outcomes and latency. */
export function Traffic({
  traffic,
  children,
}: {
  traffic: Pick<Stats, 'series' | 'step_seconds'>;
  children: ReactNode;
}) {
  const { series, step_seconds: stepSeconds } = traffic;
  // The charts start with the traffic, so that a new endpoint's is not a sliver at the edge.
  const first = series.findIndex(({ delivered, failed, missed }) => delivered + failed + missed > 0);
  const steps = series.slice(Math.max(0, Math.min(first, series.length - FEWEST_STEPS)));
  const axis = { starts: steps.map(({ start }) => start), stepSeconds };
  const outcome = (name: string, key: 'delivered' | 'failed' | 'missed', colour: string) => ({
    name,
    colour,
    values: steps.map((step) => step[key]),
    summary: sum(steps, (step) => step[key]),
  });
  const delivered = outcome('Delivered', 'delivered', colours.good);
  const failed = outcome('Failed', 'failed', colours.bad);
  const attempts = delivered.summary + failed.summary;
  const mean = {
    name: 'Mean',
    colour: colours.info,
    values: steps.map((step) => step.mean_duration_ms),
    summary: attempts
      ? sum(steps, (step) => (step.mean_duration_ms ?? 0) * (step.delivered + step.failed)) / attempts
      : null,
  };
  const slowest = {
    name: 'Slowest',
    colour: colours.faint,
    values: steps.map((step) => step.max_duration_ms),
    summary: attempts ? Math.max(...steps.map((step) => step.max_duration_ms ?? 0)) : null,
  };
  const outcomes = [delivered, failed, outcome('Missed', 'missed', colours.warning)];
  return (
    <div className="card">
      <dl className="figures">
        <Figure
          name="Success rate"
          value={successRate(delivered.summary, failed.summary)}
          note={`${count(delivered.summary)} of ${count(attempts)} attempts`}
        />
        {children}
      </dl>
      <div className="charts">
        <Chart
          title="Outcomes"
          plot={{ ...axis, kind: 'bars', series: outcomes, format: (value) => count(value ?? 0) }}
        />
        <Chart title="Response time" plot={{ ...axis, kind: 'lines', series: [mean, slowest], format: duration }} />
      </div>
    </div>
  );
}

export function useRange(): Range {
  return useAddress().oneOf('range', Object.keys(ranges) as Range[]) ?? '1h';
}

export function RangeSwitch() {
  const { set } = useAddress();
  return <Segmented label="Period" choices={ranges} value={useRange()} onChange={(range) => set({ range })} />;
}
