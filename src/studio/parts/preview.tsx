import { parsePatch, type StructuredPatch } from 'diff';
import { createElement, type ReactNode, useMemo } from 'react';
import { counted, visibleText } from '../../runtime/text.js';
import type { WireApproval } from '../../server/protocol.js';
import { Fold } from './basics.js';

/** Files start unfolded until this many lines are on show. */
const LINES_UNFOLDED = 120;
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '\\': 'aside' };

/** The effect in words, then the exact diff, command or code. Nothing in it is invisible or cut short. */
export function PreviewBody({ preview }: { preview: WireApproval['preview'] }): ReactNode {
  const { summary = [], detail } = preview;
  const diff = detail?.kind === 'diff' ? detail.text : '';
  const files = useMemo(() => (diff ? <Diff text={diff} /> : null), [diff]);
  return (
    <>
      {summary.length > 0 &&
        createElement(
          'div',
          { className: 'summary' },
          ...summary.map((line) => createElement('p', null, visibleText(line))),
        )}
      {files ?? (detail?.text && <pre className={detail.kind}>{visibleText(detail.text).trimEnd()}</pre>)}
    </>
  );
}

function Diff({ text }: { text: string }): ReactNode {
  const files = namedFiles(text);
  if (files.length === 0) return <pre>{visibleText(text)}</pre>;
  let shown = 0;
  const folds = files.map((file) => {
    shown += linesOf(file).length;
    return (
      <Fold
        key={`${shown} ${file.oldFileName} ${file.newFileName}`}
        summary={heading(file)}
        startsOpen={files.length === 1 || shown <= LINES_UNFOLDED}
      >
        {() => <div className="lines">{rows(file)}</div>}
      </Fold>
    );
  });
  const total = files.length > 1 && (
    <p className="total">
      {counted(files.length, 'file')} {tally(files.flatMap(linesOf))}
    </p>
  );
  return (
    <div className="diff">
      {total}
      {folds}
    </div>
  );
}

/** None, for a diff that cannot be read: it is then shown as it is. */
function namedFiles(text: string): StructuredPatch[] {
  try {
    const files = parsePatch(text);
    return files.every((file) => file.oldFileName ?? file.newFileName) ? files : [];
  } catch {
    return [];
  }
}

function linesOf({ hunks }: StructuredPatch): string[] {
  return hunks.flatMap(({ lines }) => lines);
}

function pathOf(name = '/dev/null'): string {
  return name === '/dev/null' ? '' : visibleText(name.replace(/^[ab]\//, '')).replaceAll('\n', '\\n');
}

function heading(file: StructuredPatch): ReactNode {
  const [before, after] = [pathOf(file.oldFileName), pathOf(file.newFileName)];
  return (
    <>
      <code className="grow">{[...new Set([before, after])].filter(Boolean).join(' → ')}</code>
      {!before && <span className="muted">new</span>}
      {!after && <span className="removed">deleted</span>}
      {tally(linesOf(file))}
    </>
  );
}

function tally(lines: string[]): ReactNode {
  const [added, removed] = ['+', '-'].map((sign) => lines.filter((line) => line[0] === sign).length);
  return (
    <span className="tally">
      {added !== 0 && <span className="added">+{added}</span>}
      {removed !== 0 && <span className="removed"> −{removed}</span>}
    </span>
  );
}

function rows({ hunks }: StructuredPatch): ReactNode[] {
  let key = 0;
  return hunks.flatMap(({ lines, newStart }, index) => {
    let number = newStart;
    return [...(index > 0 ? ['\\ …'] : []), ...lines].map((line) => (
      <div key={key++} className={KINDS[line.charAt(0)]} data-line={/^[-\\]/.test(line) ? '' : number++}>
        {visibleText(line.replace(/^\\/, ' ').replace(/\r$/, ''))}
      </div>
    ));
  });
}
