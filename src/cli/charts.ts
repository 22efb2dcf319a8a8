import { supportsColor } from 'chalk';
import type { Chart } from '../runtime/display.js';
import { drawChart } from '../ui/chart/draw.js';
import { hasColour } from '../ui/text/style.js';
import { outputWidth } from './output.js';
import { printRows } from './print-rows.js';

const WIDEST = 120;

/** Charts are part of the answer, so they go to stdout. */
export function printCharts(charts: readonly Chart[]): void {
  const canvas = { width: Math.min(WIDEST, outputWidth()), colour: hasColour && supportsColor !== false };
  for (const chart of charts) printRows([...drawChart(chart, canvas), '']);
}
