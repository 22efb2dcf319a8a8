import { type ReactNode, useCallback } from 'react';
import { visibleText } from '../../runtime/text.js';
import { Pager } from '../components/pager.js';
import { Row, useKeys, useSize } from '../components/view.js';
import { hang, wrap } from '../text/rows.js';
import { keyHints, style } from '../text/style.js';
import type { Document } from './document.js';

interface Shown {
  heading: string;
  text: string;
}

export function trustView(files: Shown[], answer: (trusts: boolean) => void): ReactNode {
  return <TrustView files={files} answer={answer} />;
}

function TrustView({ files, answer }: { files: Shown[]; answer(trusts: boolean): void }): ReactNode {
  const { rows } = useSize();
  const layOut = useCallback((width: number) => documentOf(files, width), [files]);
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
      <Pager layOut={layOut} height={rows - 1} />
    </>
  );
}

function documentOf(files: Shown[], width: number): Document {
  const document: Document = { rows: [], sections: [] };
  for (const { heading, text } of files) {
    const title = visibleText(heading);
    document.sections.push({ title, note: '', row: document.rows.length });
    const body = hang('  ', visibleText(text), width, false);
    document.rows = document.rows.concat(wrap(style.bold(title), width), body, '');
  }
  return document;
}
