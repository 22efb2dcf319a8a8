import { type ReactNode, useMemo } from 'react';
import { visibleText } from '../../runtime/text.js';
import { Pager } from '../components/pager.js';
import { Row, useKeys, useSize } from '../components/view.js';
import { hang, wrap } from '../text/rows.js';
import { keyHints, style } from '../text/style.js';
import { Document } from './document.js';

interface Shown {
  heading: string;
  text: string;
}

export function trustView(files: Shown[], answer: (trusts: boolean) => void): ReactNode {
  return <TrustView files={files} answer={answer} />;
}

function TrustView({ files, answer }: { files: Shown[]; answer(trusts: boolean): void }): ReactNode {
  const { rows } = useSize();
  const document = useMemo(() => documentOf(files), [files]);
  useKeys(({ name, text }) => {
    if (name === 'text' && text === 'y') answer(true);
    else if (name === 'escape' || text === 'n') answer(false);
    return true;
  });
  const hints = keyHints([
    ['y', 'trust all of it'],
    ['esc', 'not now'],
  ]);
  return (
    <>
      <Row text={` ${style.bold('Trust exactly this content?')}   ${hints}`} />
      <Pager document={document} height={rows - 1} />
    </>
  );
}

function documentOf(files: Shown[]): Document {
  const document = new Document();
  for (const { heading, text } of files) {
    const title = visibleText(heading);
    document.addSection(title, '', (width) => wrap(style.bold(title), width));
    document.addLines(visibleText(text).split('\n'), (line, width) => hang('  ', line, width, false));
  }
  return document;
}
