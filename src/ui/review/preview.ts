import { parsePatch, type StructuredPatch, type StructuredPatchHunk } from 'diff';
import type { Preview } from '../../runtime/preview.js';
import { counted, visibleText } from '../../runtime/text.js';
import { hang, wrap } from '../text/rows.js';
import { type Paint, style } from '../text/style.js';
import { widthOf } from '../text/width.js';
import { Document, sectionHeading } from './document.js';

type Shown = Pick<Preview, 'summary' | 'detail'>;

const LINE_PAINT: Record<string, Paint> = { '+': style.good, '-': style.bad, '\\': style.dim };
/** A request is opened, put off and opened again, and its diff may have megabytes. */
const parsed = new WeakMap<Shown, Document>();

/** The effect in words, then the exact diff, command or code. Nothing in it is hidden or cut short. */
export function previewDocument(preview: Shown): Document {
  const document = parsed.get(preview) ?? documentOf(preview);
  parsed.set(preview, document);
  return document;
}

function documentOf({ summary = [], detail }: Shown): Document {
  const document = new Document();
  document.addLines(summary, summaryRows);
  if (!detail?.text) return document;
  const files = detail.kind === 'diff' ? filesIn(detail.text) : [];
  if (files.length === 0) {
    const [first, rest] = detail.kind === 'command' ? [style.dim('$ '), '  '] : ['', ''];
    const lines = visibleText(detail.text).trimEnd().split('\n');
    document.addGap();
    document.addLines(lines, (line, width, index) => hang(index === 0 ? first : rest, line, width, false));
  } else if (files.length > 1) {
    const total = `${counted(files.length, 'file')}  ${tally(files)}`;
    document.addGap();
    document.add(() => [total]);
  }
  for (const file of files) addFile(document, file);
  return document;
}

function summaryRows(line: string, width: number): string[] {
  const [, indent = '', words = ''] = /^( {0,8})(.*)$/s.exec(visibleText(line)) ?? [];
  return wrap(words, width - indent.length - 2).map((row, index) => indent + (index > 0 ? '  ' : '') + row);
}

/** None, for a diff that cannot be read: it is then shown as it is. */
function filesIn(diff: string): StructuredPatch[] {
  try {
    return parsePatch(diff).filter(({ oldFileName, newFileName }) => oldFileName ?? newFileName);
  } catch {
    return [];
  }
}

function addFile(document: Document, file: StructuredPatch): void {
  const [before, after] = [file.oldFileName, file.newFileName].map((name) =>
    name === undefined || name === '/dev/null'
      ? ''
      : visibleText(name)
          .replaceAll('\n', '\\n')
          .replace(/^[ab]\//, ''),
  );
  const title = before && after && before !== after ? `${before} → ${after}` : after || before || '';
  const note = `${before ? (after ? '' : 'deleted ') : 'new '}${tally([file])}`;
  document.addSection(title, note, (width) => [
    sectionHeading(style.bold(title), note, width),
    ...(widthOf(title + note) + 2 > width ? wrap(style.dim(title), width, false) : []),
  ]);
  const last = file.hunks.at(-1);
  const digits = Math.max(3, String(last ? last.newStart + last.newLines : 0).length);
  for (const [index, hunk] of file.hunks.entries()) {
    if (index > 0) document.add(() => [style.dim('…'.padStart(digits))]);
    addHunk(document, hunk, digits);
  }
}

function addHunk(document: Document, { lines, newStart }: StructuredPatchHunk, digits: number): void {
  let next = newStart;
  const numbers = lines.map((line) => (line[0] === '-' || line[0] === '\\' ? undefined : next++));
  document.addLines(lines, (line, width, index) => {
    const sign = line.charAt(0) || ' ';
    const paint = LINE_PAINT[sign] ?? String;
    const lead = `${style.dim(String(numbers[index] ?? '').padStart(digits))} ${paint(sign)} `;
    const pieces = wrap(visibleText(line.slice(1).replace(/\r$/, '')), width - digits - 3, false);
    return pieces.map((piece, at) => (at === 0 ? lead : ' '.repeat(digits + 3)) + paint(piece));
  });
}

function tally(files: StructuredPatch[]): string {
  let [added, removed] = [0, 0];
  for (const { lines } of files.flatMap(({ hunks }) => hunks)) {
    for (const line of lines) {
      if (line[0] === '+') added++;
      else if (line[0] === '-') removed++;
    }
  }
  const shown = (count: number): string => count.toLocaleString('en-US');
  return [added > 0 && style.good(`+${shown(added)}`), removed > 0 && style.bad(`-${shown(removed)}`)]
    .filter(Boolean)
    .join(' ');
}
