import { type ReactNode, useMemo, useState } from 'react';
import type { Chart } from '../../runtime/display.js';
import { InputError } from '../../runtime/errors.js';
import { counted } from '../../runtime/text.js';
import { drawChart } from '../chart/draw.js';
import { Pager } from '../components/pager.js';
import { Row, useKeys, useSize } from '../components/view.js';
import { Document } from '../review/document.js';
import { hasColour, keyHints, style } from '../text/style.js';
import type { Command } from './command.js';

/** The heading, and the pager's two lines. */
const FRAME_ROWS = 3;

export const chart: Command = {
  name: 'chart',
  argument: '[NUMBER]',
  summary: 'Open a chart full screen',
  async run({ conversation, openView }, argument) {
    const { charts } = conversation.transcript;
    if (charts.length === 0) return conversation.notice('There is no chart yet. Ask for one in words.');
    const first = Number(argument || charts.length) - 1;
    if (!charts[first]) {
      throw new InputError(
        `This session has ${counted(charts.length, 'chart')}. Give a number from 1, or none.`,
      );
    }
    await openView((close) => <ChartView charts={charts} first={first} close={close} />);
  },
};

function ChartView({ charts, first, close }: { charts: Chart[]; first: number; close(): void }): ReactNode {
  const { columns, rows } = useSize();
  const [index, setIndex] = useState(first);
  const document = useMemo(() => {
    const shown = charts[index];
    const canvas = { width: columns - 2, height: rows - FRAME_ROWS, colour: hasColour };
    return new Document().add(() => (shown ? drawChart(shown, canvas) : []));
  }, [charts, index, columns, rows]);
  useKeys(({ name, text }) => {
    if (name === 'escape' || name === 'enter' || text === 'q') close();
    if (name === 'tab') setIndex((index + 1) % charts.length);
    return true;
  });
  const hints = keyHints([...(charts.length > 1 ? [['tab', 'next'] as const] : []), ['esc', 'close']]);
  return (
    <>
      <Row text={` ${style.bold(`Chart ${index + 1} of ${charts.length}`)}   ${hints}`} />
      <Pager key={index} document={document} height={rows - 1} />
    </>
  );
}
