import uPlot from 'uplot';
import { sum } from '../text/numbers.ts';
import { timeText, type Zone } from '../text/times.ts';

export interface Plot {
  /** Bars are stacked, the first series lowest. */
  kind: 'bars' | 'lines';
  starts: string[];
  stepSeconds: number;
  series: { name: string; colour: string; values: (number | null)[]; summary: number | null }[];
  format: (value: number | null) => string;
}

/** A canvas cannot follow the colour scheme, so these suit both. */
export const colours = { good: '#35a577', bad: '#e5534b', warning: '#dfa023', info: '#4f86e8', faint: '#9aa3b2' };
const AXIS = { stroke: '#80858f', font: '11px "Inter Variable", sans-serif', ticks: { show: false } };
const GRID = { stroke: '#80858f26', width: 1 };

const WHOLE_STEPS = Array.from({ length: 10 }, (_, power) => [1, 2, 5].map((digit) => digit * 10 ** power)).flat();

/** Later series are drawn first. Each bar holds the sum so far, and the lower ones cover its foot. */
export function plotData({ kind, starts, series }: Plot): uPlot.AlignedData {
  const heights = series.map(({ values }, index) =>
    kind === 'lines'
      ? values
      : values.map((_, step) => sum(series.slice(0, index + 1), (lower) => lower.values[step] ?? 0)),
  );
  return [starts.map((start) => Date.parse(start) / 1000), ...heights.reverse()];
}

export function plotOptions(
  plot: Plot,
  zone: Zone,
  into: HTMLElement,
  onPoint: (step: number | null) => void,
): uPlot.Options {
  const { kind, series, stepSeconds, format } = plot;
  const tickText = (seconds: number) => {
    const clock = timeText(seconds * 1000, zone, 'clock');
    return clock === '00:00' ? timeText(seconds * 1000, zone, 'day') : clock;
  };
  return {
    width: into.clientWidth,
    height: into.clientHeight,
    padding: [8, 14, 0, 0],
    legend: { show: false },
    cursor: { y: false, points: { show: false }, drag: { x: false, y: false } },
    tzDate: zone && ((seconds) => uPlot.tzDate(new Date(seconds * 1000), zone)),
    scales: {
      x: { range: (_, first, last) => [first - stepSeconds / 2, last + stepSeconds / 2] },
      y: { range: (_, __, most) => [0, Math.max(4, most * 1.1)] },
    },
    axes: [
      { ...AXIS, grid: { show: false }, size: 26, space: 72, values: (_, ticks) => ticks.map(tickText) },
      { ...AXIS, grid: GRID, size: 54, space: 28, incrs: WHOLE_STEPS, values: (_, ticks) => ticks.map(format) },
    ],
    series: [
      {},
      ...series
        .toReversed()
        .map(({ colour }): uPlot.Series =>
          kind === 'bars'
            ? { fill: colour, width: 0, points: { show: false }, paths: uPlot.paths.bars?.({ size: [0.72, 28] }) }
            : { stroke: colour, width: 1.5, points: { show: true, size: 4, width: 0, fill: colour } },
        ),
    ],
    hooks: { setCursor: [({ cursor }) => onPoint(cursor.idx ?? null)] },
  };
}
