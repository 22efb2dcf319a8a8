const SHORTEST_LINE = 60;
const DIGIT = /[A-Za-z0-9+/]/;
const BLOCK = new RegExp(`^(?:${DIGIT.source}{${SHORTEST_LINE},76}\\r?\\n){1,2000}${DIGIT.source}*=*`, 'gm');
const IS_DIGIT = Array.from({ length: 128 }, (_, code) => DIGIT.test(String.fromCharCode(code)));

/** Shows `change` each block of base64 or hex as one line. A block that it leaves alone keeps its line ends. */
export function mapWrapped(text: string, change: (whole: string) => string): string {
  if (!mayHoldBlock(text)) return text;
  return text.replace(BLOCK, (block) => {
    const whole = block.replace(/\r?\n(?!$)/g, '');
    const changed = change(whole);
    return changed === whole ? block : changed;
  });
}

/** The pattern looks at every character. Read backwards, a few rule out a line and all the short ones before it. */
function mayHoldBlock(text: string): boolean {
  let start = 0;
  do {
    let at = start + SHORTEST_LINE - 1;
    if (at >= text.length) return false;
    while (at >= start && IS_DIGIT[text.charCodeAt(at)]) at--;
    if (at < start) return true;
    start = text.indexOf('\n', at) + 1;
  } while (start > 0);
  return false;
}
