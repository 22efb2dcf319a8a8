export function rounded(value) {
  return value === undefined
    ? ''
    : Number(value.toPrecision(3)).toLocaleString('en', { maximumSignificantDigits: 3 });
}

/** Markdown, with columns that line up in a terminal too. */
export function table(heading, rows) {
  const widths = heading.map((_, at) => Math.max(...[heading, ...rows].map((cells) => cells[at].length)));
  const line = (cells) => `| ${cells.map((cell, at) => cell.padEnd(widths[at])).join(' | ')} |`;
  return [heading, widths.map((width) => '-'.repeat(width)), ...rows].map(line).join('\n');
}
