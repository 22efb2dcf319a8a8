import { truncate } from '../text/rows.js';
import { style } from '../text/style.js';
import { DOTS_ACROSS, DOTS_DOWN, Dots, type Point } from './dots.js';
import {
  type DrawnSeries,
  type Figure,
  legendRows,
  padStart,
  type Tick,
  tickLabels,
  widest,
} from './parts.js';
import { scaleOver, shareOf } from './scale.js';

interface PlotOptions {
  width: number;
  height: number;
  /** Each series gets a panel of its own, on the same scale. */
  apart: boolean;
  /** Values stand on zero as thin bars, and are not joined. */
  filled: boolean;
}

const AXIS_ROWS = 2;
const LOWEST_PANEL = 7;
const ROWS_PER_TICK = 2;
const MOST_TICKS = 10;
const CELLS_PER_LABEL = 7;
const LONGEST_LABEL = 20;

/** Every point is drawn, so no peak is lost however many share a column. */
export function plotRows(figure: Figure, { width, height, apart, filled }: PlotOptions): string[] {
  const { series, count } = figure;
  const panels = apart ? series.map((one) => [one]) : [series];
  const headed = panels.length > 1;
  const spare = height - AXIS_ROWS - (headed ? panels.length : legendRows(series, width).length);
  const tallest = Math.max(LOWEST_PANEL, Math.floor(spare / panels.length));
  const values = [...(filled ? [0] : []), ...series.flatMap((one) => one.values)];
  const scale = scaleOver(values, tallest - 1, Math.max(ROWS_PER_TICK, tallest / MOST_TICKS));
  const lastRow = scale.cells;
  const margin = widest(scale.ticks.map(({ label }) => label)) + 1;
  const columns = Math.max(2, width - margin - 1);

  const xOf = (index: number): number =>
    Math.round((count === 1 ? 0.5 : index / (count - 1)) * (columns * DOTS_ACROSS - 1));
  // A tick's mark is halfway down its row.
  const yOf = (value: number): number => Math.round((1 - shareOf(value, scale)) * lastRow * DOTS_DOWN) + 2;
  const trace = (dots: Dots, { values, paint }: DrawnSeries): void => {
    let previous: Point | undefined;
    values.forEach((value, index) => {
      const point = value === null ? undefined : { x: xOf(index), y: yOf(value) };
      if (point && filled) dots.line({ x: point.x, y: yOf(0) }, point, paint);
      else if (point && previous) dots.line(previous, point, paint);
      else if (point && (values[index + 1] ?? null) === null) mark(dots, point, paint);
      previous = point;
    });
  };

  const indent = ' '.repeat(margin + 1);
  const panelRows = (panel: DrawnSeries[]): string[] => {
    const dots = new Dots(columns, lastRow + 1);
    for (const one of panel.toReversed()) trace(dots, one);
    const rows = Array.from({ length: lastRow + 1 }, (_, row) => {
      const tick = scale.ticks.find(({ cell }) => cell === lastRow - row);
      const axis = padStart(tick ? `${tick.label} ┤` : '│', margin + 1);
      return style.dim(axis) + dots.row(row, tick?.value === 0 && scale.min < 0 ? '┈' : ' ', style.dim);
    });
    return headed ? [indent + panel[0]?.name, ...rows] : rows;
  };
  return [
    ...panels.flatMap(panelRows),
    ...axisRows(figure, (index) => margin + 1 + Math.floor(xOf(index) / DOTS_ACROSS), margin, columns),
    ...(headed ? [] : legendRows(series, columns, '━').map((row) => indent + row)),
  ];
}

/** A point with no neighbour is drawn larger, or it would be missed. */
function mark(dots: Dots, { x, y }: Point, paint: DrawnSeries['paint']): void {
  const left = x - (x % DOTS_ACROSS);
  for (const row of [y - 1, y]) dots.line({ x: left, y: row }, { x: left + 1, y: row }, paint);
}

function axisRows(
  { count, labelAt }: Figure,
  columnOf: (index: number) => number,
  margin: number,
  columns: number,
): string[] {
  const width = margin + 1 + columns;
  const tickAt = (index: number): Tick => ({
    column: columnOf(index),
    label: truncate(labelAt(index), Math.min(LONGEST_LABEL, width)),
  });
  for (const stride of strides(Math.floor((count * CELLS_PER_LABEL) / columns / 2))) {
    const ticks = positions(count, stride).map(tickAt);
    const labels = tickLabels(ticks, width);
    if (labels === undefined) continue;
    const line = Array.from({ length: columns }, (_, at) =>
      ticks.some(({ column }) => column === margin + 1 + at) ? '┬' : '─',
    );
    return [' '.repeat(margin) + style.dim(`└${line.join('')}`), labels];
  }
  return [];
}

/** The first, and then each `stride`th. Long strides count from 1, so that numbered positions are round. */
function positions(count: number, stride: number): number[] {
  const shift = stride >= 10 ? 1 : 0;
  return Array.from({ length: Math.floor((count - 1 + shift) / stride) + 1 }, (_, index) =>
    Math.max(0, index * stride - shift),
  );
}

function* strides(least: number): Generator<number> {
  yield* [1, 2, 3, 4, 5, 7].filter((stride) => stride >= least);
  for (let power = 10; ; power *= 10) {
    yield* [power, power * 2, power * 5].filter((stride) => stride >= least);
  }
}
