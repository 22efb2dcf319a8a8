import type { Chart } from '../../runtime/display.js';
import { oneLine } from '../../runtime/text.js';
import { truncate, wrap } from '../text/rows.js';
import { style } from '../text/style.js';
import { barRows } from './bars.js';
import { COLOURS, type Figure, inkFor } from './parts.js';
import { plotRows } from './plot.js';
import { sparklineRows } from './sparklines.js';

interface Canvas {
  width: number;
  /** The rows of a window that it has to itself and can scroll in. Left out, it is drawn among other text. */
  height?: number;
  /** Without colour, series are told apart by pattern or by panel. */
  colour: boolean;
}

const INLINE_HEIGHT = 17;
const MOST_BARS_INLINE = 60;
const MOST_BARS_SCROLLED = 1000;

/** A chart as styled rows, none wider than the canvas. */
export function drawChart(chart: Chart, canvas: Canvas): string[] {
  const { width, height = INLINE_HEIGHT, colour } = canvas;
  const unit = chart.unit ? style.dim(` (${oneLine(chart.unit)})`) : '';
  const heading = [...wrap(style.bold(oneLine(chart.title)) + unit, width), ''];
  const body = chart.series.some(({ values }) => values.some((value) => value !== null))
    ? bodyRows(chart.type, figureOf(chart, colour), canvas, height - heading.length)
    : [style.dim('No data to draw.')];
  return [...heading, ...body].map((row) => truncate(row, width));
}

function figureOf({ series, labels }: Chart, colour: boolean): Figure {
  return {
    series: series.map(({ name, values }, index) => ({
      name: oneLine(name ?? (series.length > 1 ? `Series ${index + 1}` : '')),
      values,
      ...inkFor(index, colour),
    })),
    count: series[0]?.values.length ?? 0,
    labelAt: (index) => oneLine(labels?.[index] ?? (index + 1).toLocaleString('en-US')),
  };
}

function bodyRows(type: Chart['type'], figure: Figure, canvas: Canvas, height: number): string[] {
  const { width, colour } = canvas;
  const { series, count } = figure;
  if (type === 'sparkline') return sparklineRows(figure, width);
  if (type === 'line') {
    return plotRows(figure, {
      width,
      height,
      apart: !colour || series.length > COLOURS.length,
      filled: false,
    });
  }
  const stacked = type === 'stacked_bar';
  const most = canvas.height === undefined ? MOST_BARS_INLINE : MOST_BARS_SCROLLED;
  if (count * (stacked ? 1 : series.length) <= most) return barRows(figure, stacked, width);
  const shown = stacked && series.length > 1 ? withTotal(figure) : figure;
  return plotRows(shown, { width, height, apart: true, filled: true });
}

function withTotal(figure: Figure): Figure {
  const values = Array.from({ length: figure.count }, (_, index) =>
    figure.series.reduce((sum, one) => sum + (one.values[index] ?? 0), 0),
  );
  return { ...figure, series: [{ name: 'Total', values, ...inkFor(0, false) }, ...figure.series] };
}
