import stringWidth from 'string-width';

// biome-ignore lint/suspicious/noControlCharactersInRegex: it matches colour codes.
export const STYLE_CODE = /\x1b\[[\d;]*m/g;

// Latin, punctuation, arrows, box drawing, braille and our own marks: one cell and one grapheme each.
const NARROW = /^[ -~\u00a0-\u00ac\u00ae-\u02ff\u2010-\u2027\u2190-\u21ff\u2500-\u25fc\u2800-\u28ff›✓✗−]*$/;
// Besides those, none of these ever joins its neighbour: Greek, Cyrillic, kana, Han, Hangul syllables and faces.
const MAY_JOIN =
  /[^\t -~\u00a0-\u02ff\u0370-\u0482\u2010-\u2027\u2190-\u21ff\u2500-\u25fc\u3000-\u3029\u3041-\u3096\u30a0-\u30ff\u4e00-\u9fff\uac00-\ud7a3\uff01-\uff60\u{1f600}-\u{1f64f}]/u;
const SEGMENT_WINDOW = 256;
const TAB = '  ';
const MOST_MEASURED = 20_000;
const measured = new Map<string, number>();
let segmenter: Intl.Segmenter | undefined;

export function unstyled(text: string): string {
  return text.replace(STYLE_CODE, '');
}

/** In terminal cells. Segmenting is a hundred times slower than this test, so most rows skip it. */
export function widthOf(text: string): number {
  const bare = unstyled(text);
  if (NARROW.test(bare)) return bare.length;
  return graphemes(bare).reduce((cells, grapheme) => cells + cellsOf(grapheme), 0);
}

function cellsOf(grapheme: string): number {
  const known = measured.get(grapheme);
  if (known !== undefined) return known;
  if (measured.size > MOST_MEASURED) measured.clear();
  const cells = stringWidth(grapheme);
  measured.set(grapheme, cells);
  return cells;
}

export function graphemes(text: string): string[] {
  if (NARROW.test(text)) return text.split('');
  if (!MAY_JOIN.test(text)) return [...text];
  segmenter ??= new Intl.Segmenter();
  const found: string[] = [];
  // On Node 20 each segment copies the whole input, so long text goes in windows.
  for (let at = 0; at < text.length; ) {
    const window = Array.from(segmenter.segment(text.slice(at, at + SEGMENT_WINDOW)), (part) => part.segment);
    const mayBeCut = at + SEGMENT_WINDOW < text.length && window.length > 2;
    for (const grapheme of mayBeCut ? window.slice(0, -2) : window) {
      found.push(grapheme);
      at += grapheme.length;
    }
  }
  return found;
}

export interface Span {
  start: number;
  end: number;
}

/** Where a line without styles breaks to fit `width`: after a space if `atWords` and there is one. */
export function breakLine(line: string, width: number, atWords: boolean): Span[] {
  const spans: Span[] = [];
  let start = 0;
  let at = 0;
  let used = 0;
  let afterSpace = { at: 0, used: 0 };
  for (const grapheme of graphemes(line)) {
    const cells = grapheme === '\t' ? TAB.length : cellsOf(grapheme);
    const hangs = atWords && grapheme === ' ' && used === width;
    while (used + cells > width && at > start && !hangs) {
      const cut = atWords && afterSpace.at > start ? afterSpace : { at, used };
      spans.push({ start, end: cut.at });
      start = cut.at;
      used -= cut.used;
    }
    at += grapheme.length;
    used += cells;
    if (grapheme === ' ') afterSpace = { at, used };
  }
  return [...spans, { start, end: line.length }];
}

export function withoutTabs(text: string): string {
  return text.replaceAll('\t', TAB);
}
