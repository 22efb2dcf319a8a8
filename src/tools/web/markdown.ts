import Turndown from 'turndown';

const PERMALINK = /^[#¶§🔗]$/u;
const WIDEST_CELL = 20;

export function markdownOf(html: string, base: string): string {
  const cells = new Map<Element, string>();
  const converter = new Turndown({ headingStyle: 'atx', bulletListMarker: '-' })
    .addRule('code block', { filter: 'pre', replacement: codeBlock })
    .addRule('struck out', { filter: ['del', 's'], replacement: (content) => `~~${content}~~` })
    .addRule('image', { filter: 'img', replacement: (_, node) => node.getAttribute('alt') ?? '' })
    .addRule('link', { filter: 'a', replacement: (content, node) => link(content, node, base) })
    .addRule('cell', {
      filter: ['th', 'td'],
      replacement(content, node): string {
        cells.set(node, content);
        return `\n\n${content}\n\n`;
      },
    })
    .addRule('table', {
      // One that holds another only lays the page out.
      filter: (node) => node.nodeName === 'TABLE' && !node.querySelector('table'),
      replacement: (content, node) => table(node as HTMLTableElement, cells) ?? `\n\n${content}\n\n`,
    });
  // The reader is a model, which would copy the backslash of `read\_csv`.
  converter.escape = (text) => text;
  return converter.turndown(html);
}

function codeBlock(code: string, node: Element): string {
  const longest = (code.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  const lines = code.replace(/^\n+/, '').trimEnd();
  return `\n\n${fence}${node.getAttribute('data-language') ?? ''}\n${lines}\n${fence}\n\n`;
}

function link(content: string, node: Element, base: string): string {
  const href = node.getAttribute('href') ?? '#';
  const target = href.startsWith('#') ? '' : (URL.parse(href, base)?.href ?? '');
  const words = content.replace(/\s+/g, ' ').trim();
  if (PERMALINK.test(words)) return '';
  return words && /^https?:/.test(target) ? `[${words}](${target})` : content;
}

/** Nothing, for a single cell. The usual plugin looks up all the rows again for each row. */
function table(node: HTMLTableElement, cells: Map<Element, string>): string | undefined {
  const textsOf = (cell: Element): string[] => {
    const text = (cells.get(cell) ?? '').trim().replace(/\n+/g, '<br>').replaceAll('|', '\\|');
    const span = Math.min(Number(cell.getAttribute('colspan')), WIDEST_CELL);
    return [text, ...Array.from({ length: span - 1 }, () => '')];
  };
  const rows = Array.from(node.querySelectorAll('tr'), (row) => Array.from(row.children).flatMap(textsOf));
  const width = rows.reduce((most, row) => Math.max(most, row.length), 0);
  if (width * rows.length <= 1) return undefined;
  const hasHeading =
    node.querySelector('tr')?.lastElementChild?.nodeName === 'TH' || node.querySelector('thead');
  const heading = (hasHeading && rows.shift()) || [];
  const columns = Array.from({ length: width }, (_, at) => heading[at] ?? '');
  const lines = [columns, columns.map(() => '---'), ...rows].map((row) => `| ${row.join(' | ')} |`);
  return `\n\n${node.querySelector('caption')?.textContent ?? ''}\n\n${lines.join('\n')}\n\n`;
}
