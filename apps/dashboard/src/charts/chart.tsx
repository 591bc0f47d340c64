import { useEffect, useEffectEvent, useRef, useState } from 'react';
import uPlot from 'uplot';
import { timeText } from '../text/times.ts';
import { useZone } from '../ui/time.tsx';
import { plotData, plotOptions, type Plot } from './plot.ts';

/** The legend gives each series' summary, or its value under the pointer. It is also the chart's text alternative. */
export function Chart({ title, plot }: { title: string; plot: Plot }) {
  const zone = useZone();
  const canvas = useRef<HTMLDivElement>(null);
  const drawn = useRef<uPlot>(null);
  const [pointed, setPointed] = useState<number | null>(null);
  const draw = useEffectEvent(
    (into: HTMLElement) => new uPlot(plotOptions(plot, zone, into, setPointed), plotData(plot), into),
  );

  useEffect(() => {
    const element = canvas.current;
    if (!element) return undefined;
    const chart = (drawn.current = draw(element));
    const resizes = new ResizeObserver(() =>
      chart.setSize({ width: element.clientWidth, height: element.clientHeight }),
    );
    resizes.observe(element);
    return () => {
      resizes.disconnect();
      chart.destroy();
    };
  }, [zone, plot.stepSeconds]);
  useEffect(() => drawn.current?.setData(plotData(plot)), [plot]);

  const start = pointed === null ? undefined : plot.starts[pointed];
  return (
    <figure className="chart">
      <figcaption>
        <strong>{start ? timeText(start, zone, 'minute') : title}</strong>
        {plot.series.map(({ name, colour, summary, values }) => (
          <span key={name} className="legend">
            <i style={{ background: colour }} />
            {name} <b>{plot.format(pointed === null ? summary : (values[pointed] ?? null))}</b>
          </span>
        ))}
      </figcaption>
      <div ref={canvas} className="plot" aria-hidden />
      {plot.series.every(({ summary }) => !summary) && <p className="muted chart-empty">Nothing in this period</p>}
    </figure>
  );
}
