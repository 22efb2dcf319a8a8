import * as z from 'zod';
import { holdsSecrets } from '../../config/secrets.js';
import type { Chart } from '../../runtime/display.js';
import { InputError } from '../../runtime/errors.js';
import { counted } from '../../runtime/text.js';
import { defineTool } from '../../runtime/tool.js';
import { type Located, locate } from '../filesystem/locate.js';

const MOST_SERIES = 12;
const MOST_POINTS = 100_000;
/** Leaves room to add values up and to round an axis outwards. */
const LARGEST = 1e300;

// Models send years as numbers, and numbers as text.
const label = z.preprocess(
  (given) => (typeof given === 'number' ? String(given) : given),
  z.string().max(200),
);
const value = z.preprocess(
  (given) => (typeof given === 'string' && given.trim() && Number.isFinite(+given) ? +given : given),
  z.number().nullable(),
);

const schema = z.object({
  type: z.enum(['bar', 'stacked_bar', 'line', 'sparkline']),
  title: label,
  unit: label.optional().describe('What the values count, such as "fields" or "ms"'),
  labels: z.array(label).optional().describe('Categories, or evenly spaced x positions'),
  series: z
    .array(
      z.object({ name: label.optional(), values: z.array(value).describe('One a label; null if missing') }),
    )
    .max(MOST_SERIES)
    .optional(),
  from: z
    .object({
      file: z.string(),
      x: z.string().optional().describe('The column of labels'),
      y: z.array(z.string()).min(1).max(MOST_SERIES).describe('A column for each series'),
      decimal: z.enum(['point', 'comma']).optional(),
    })
    .optional()
    .describe('A CSV or xlsx file in the project, in place of labels and series'),
});

export const chartTool = defineTool({
  name: 'render_chart',
  description: "Draw a chart on the user's screen.",
  schema,
  prepare(args, { folder }) {
    const { title, series, from } = args;
    if (from ? series?.length : !series) throw new InputError('Give either series or from.');
    const paths = from ? [locateTable(folder, from.file).path] : [];
    return { preview: { title: `Chart: ${title}`, risk: 'read', paths }, data: args };
  },
  async execute({ from, series = [], ...rest }, { folder, turn }) {
    const redact = (text: string): string => turn.runtime.redact(text, folder);
    const table =
      from && (await (await import('./table.js')).readTable(locateTable(folder, from.file), from, redact));
    const chart: Chart = { ...rest, series, ...table?.data };
    requireDrawable(chart);
    const values = chart.series.flatMap(({ values }) => values.filter((each) => each !== null));
    const text = [
      `Shown to the user, with ${counted(values.length, 'value')}.`,
      ...(table?.notes ?? []),
    ].join(' ');
    return { text, display: { kind: 'chart', chart } };
  },
});

function locateTable(folder: string, file: string): Located {
  const located = locate(folder, file);
  if (holdsSecrets(located.path)) throw new InputError(`${located.path} holds secrets, not rows.`);
  return located;
}

function requireDrawable({ labels, series }: Chart): void {
  const wanted = labels?.length ?? series[0]?.values.length;
  const faults = series.flatMap(({ name, values }, index) => {
    const which = `Series ${name ? `"${name}"` : index + 1} has`;
    if (values.length > MOST_POINTS) return `${which} over ${counted(MOST_POINTS, 'value')}. Aggregate them.`;
    if (values.length !== wanted) {
      return `${which} ${counted(values.length, 'value')}, and needs ${wanted}: one for each ${labels ? 'label' : 'in the first series'}. Use null where one is missing.`;
    }
    const beyond = values.find((each) => Math.abs(each ?? 0) > LARGEST);
    return beyond ? `${which} ${beyond}, which is beyond ±${LARGEST}. Use a larger unit.` : [];
  });
  if (faults.length > 0) throw new InputError(faults.join('\n'));
}
