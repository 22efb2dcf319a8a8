// biome-ignore-all lint/suspicious/noArrayIndexKey: a chart never changes, and its labels may repeat.
import type { ReactNode } from 'react';
import type { Chart } from '../../runtime/display.js';
import { plainText } from '../../runtime/text.js';
import { formatValue, scaleOver, shareOf } from '../../ui/chart/scale.js';
import { Fold, Scroller } from './basics.js';

const PLOT = { left: 56, top: 10, width: 640, height: 200 };
const CHARACTER_WIDTH = 7;
const LONGEST_LABEL = 18;
const MOST_ROWS = 1000;
const COLOURS = 6;

export function ChartFigure({ chart }: { chart: Chart }): ReactNode {
  const title = plainText(chart.unit ? `${chart.title} (${chart.unit})` : chart.title);
  const names = chart.series.map(({ name }, at) => plainText(name ?? `Series ${at + 1}`));
  const labels =
    chart.series[0]?.values.map((_, at) => plainText(chart.labels?.[at] ?? String(at + 1))) ?? [];
  return (
    <figure className="card chart">
      <figcaption>{title}</figcaption>
      <Plot chart={chart} title={title} labels={labels} />
      {names.length > 1 && (
        <ul className="legend">
          {names.map((name, at) => (
            <li key={at} className={`series-${at % COLOURS}`}>
              {name}
            </li>
          ))}
        </ul>
      )}
      <Fold summary={labels.length > MOST_ROWS ? `The first ${MOST_ROWS} values` : 'Values'}>
        {() => (
          <Scroller label="Values">
            <table>
              <thead>
                <tr>
                  {['Label', ...names].map((name, at) => (
                    <th key={at}>{name}</th>
                  ))}
                </tr>
              </thead>
              <tbody>
                {labels.slice(0, MOST_ROWS).map((label, row) => (
                  <tr key={row}>
                    <td>{label}</td>
                    {chart.series.map(({ values }, at) => (
                      <td key={at}>{typeof values[row] === 'number' && formatValue(values[row])}</td>
                    ))}
                  </tr>
                ))}
              </tbody>
            </table>
          </Scroller>
        )}
      </Fold>
    </figure>
  );
}

function Plot({ chart, title, labels }: { chart: Chart; title: string; labels: string[] }): ReactNode {
  const { left, top, width, height } = PLOT;
  const isLine = chart.type === 'line' || chart.type === 'sparkline';
  const ranges = rangesOf(chart);
  const scale = scaleOver(
    ranges.flat().flatMap((range) => range?.slice(isLine ? 1 : 0) ?? []),
    height,
    36,
  );
  const slot = width / labels.length;
  const x = (at: number): number => left + at * slot;
  const y = (value: number): number => top + height * (1 - shareOf(value, scale));
  const lanes = chart.type === 'bar' ? ranges.length : 1;
  const thickness = (slot * 0.7) / lanes;
  const longest = Math.min(
    LONGEST_LABEL,
    labels.reduce((most, { length }) => Math.max(most, length), 0),
  );
  const every = Math.ceil(((longest + 1) * CHARACTER_WIDTH) / slot);
  // One path for a series, however many values it has.
  const pathOf = (series: Range[], lane: number): string =>
    series
      .map((range, at) => {
        if (!range) return '';
        if (isLine) return `${series[at - 1] ? 'L' : 'M'}${x(at + 0.5)} ${y(range[1])}h0`;
        return `M${x(at + 0.15) + (lane % lanes) * thickness} ${y(range[0])}V${y(range[1])}h${thickness}V${y(range[0])}Z`;
      })
      .join('');
  return (
    <svg viewBox={`0 0 ${left + width + 24} ${top + height + 28}`} role="img" aria-label={title}>
      {scale.ticks.map(({ value, label }) => (
        <g key={value}>
          <line x1={left} x2={left + width} y1={y(value)} y2={y(value)} />
          <text x={left - 8} y={y(value) + 4} textAnchor="end">
            {label}
          </text>
        </g>
      ))}
      {ranges.map((series, at) => (
        <path key={at} className={`series-${at % COLOURS} ${isLine ? 'line' : ''}`} d={pathOf(series, at)} />
      ))}
      {labels.map(
        (label, at) =>
          at % every === 0 && (
            <text key={at} x={x(at + 0.5)} y={top + height + 20} textAnchor="middle">
              {label.length > LONGEST_LABEL ? `${label.slice(0, LONGEST_LABEL - 1)}…` : label}
            </text>
          ),
      )}
    </svg>
  );
}

type Range = [from: number, to: number] | undefined;

/** Stacks grow away from zero, each sign on its own side. */
function rangesOf({ type, series }: Chart): Range[][] {
  const [above, below]: [number[], number[]] = [[], []];
  return series.map(({ values }) =>
    values.map((value, at): Range => {
      if (value === null) return undefined;
      const stack = value < 0 ? below : above;
      const from = type === 'stacked_bar' ? (stack[at] ?? 0) : 0;
      stack[at] = from + value;
      return [from, from + value];
    }),
  );
}
