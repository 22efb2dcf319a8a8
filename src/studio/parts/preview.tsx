import { parsePatch, type StructuredPatch } from 'diff';
import { createElement, memo, type ReactNode } from 'react';
import { counted, visibleText } from '../../runtime/text.js';
import type { WireApproval } from '../../server/protocol.js';
import { formatCount } from '../format.js';
import { Earliest, Fold } from './basics.js';

/** Files start unfolded until this many lines are on show. */
const LINES_UNFOLDED = 120;
const FILES_A_PAGE = 100;
const LINES_A_PAGE = 1000;
const KINDS: Record<string, string> = { '+': 'added', '-': 'removed', '\\': 'aside' };

/** The effect in words, then the exact diff, command or code. Nothing in it is invisible or left out. */
export const PreviewBody = memo(({ preview }: { preview: WireApproval['preview'] }): ReactNode => {
  const { summary = [], detail } = preview;
  return (
    <>
      {summary.length > 0 &&
        createElement(
          'div',
          { className: 'summary' },
          ...summary.map((line) => createElement('p', null, visibleText(line))),
        )}
      {detail?.text &&
        (detail.kind === 'diff' ? (
          <Diff text={detail.text} />
        ) : (
          <pre className={detail.kind}>{visibleText(detail.text).trimEnd()}</pre>
        ))}
    </>
  );
});

const Diff = memo(({ text }: { text: string }): ReactNode => {
  let shown = 0;
  const files = namedFiles(text).map((file) => {
    const lines = file.hunks.flatMap((hunk) => hunk.lines);
    shown += lines.length;
    return { file, lines, isEarly: shown <= LINES_UNFOLDED };
  });
  if (files.length === 0) return <pre>{visibleText(text)}</pre>;
  return (
    <div className="diff">
      {files.length > 1 && (
        <p className="total">
          {counted(files.length, 'file')} {tally(files.flatMap(({ lines }) => lines))}
        </p>
      )}
      <Earliest of={files} page={FILES_A_PAGE} noun="file">
        {({ file, lines, isEarly }, at) => (
          <Fold key={at} summary={heading(file, lines)} startsOpen={files.length === 1 || isEarly}>
            {() => <Lines file={file} />}
          </Fold>
        )}
      </Earliest>
    </div>
  );
});

/** None, for a diff that cannot be read: it is then shown as it is. */
function namedFiles(text: string): StructuredPatch[] {
  try {
    const files = parsePatch(text);
    return files.every((file) => file.oldFileName ?? file.newFileName) ? files : [];
  } catch {
    return [];
  }
}

function pathOf(name = '/dev/null'): string {
  return name === '/dev/null' ? '' : visibleText(name.replace(/^[ab]\//, '')).replaceAll('\n', '\\n');
}

function heading(file: StructuredPatch, lines: string[]): ReactNode {
  const [before, after] = [pathOf(file.oldFileName), pathOf(file.newFileName)];
  return (
    <>
      <code className="grow">{[...new Set([before, after])].filter(Boolean).join(' → ')}</code>
      {!before && <span className="muted">new</span>}
      {!after && <span className="removed">deleted</span>}
      {tally(lines)}
    </>
  );
}

function tally(lines: string[]): ReactNode {
  const [added = 0, removed = 0] = ['+', '-'].map((sign) => lines.filter((line) => line[0] === sign).length);
  return (
    <span className="tally">
      {added !== 0 && <span className="added">+{formatCount(added)}</span>}
      {removed !== 0 && <span className="removed"> −{formatCount(removed)}</span>}
    </span>
  );
}

function Lines({ file }: { file: StructuredPatch }): ReactNode {
  const rows = file.hunks.flatMap(({ lines, newStart }, index) => {
    let next = newStart;
    return [...(index > 0 ? ['\\ …'] : []), ...lines].map((line) => ({
      line,
      number: /^[-\\]/.test(line) ? '' : next++,
    }));
  });
  return (
    <div className="lines">
      <Earliest of={rows} page={LINES_A_PAGE} noun="line">
        {({ line, number }, at) => (
          <div key={at} className={KINDS[line.charAt(0)]} data-line={number}>
            {visibleText(line.replace(/^\\/, ' ').replace(/\r$/, ''))}
          </div>
        )}
      </Earliest>
    </div>
  );
}
