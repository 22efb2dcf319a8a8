import { parse } from 'dotenv';

const MOST_BLANK_LINES = 100;

export function parseDotenv(text: string): Record<string, string> {
  // The library reads to the end of a gap from each of its lines, which takes minutes for a long one.
  return parse(text.replace(/\s{2,}/g, (gap) => (isLong(gap) ? '\n' : gap)));
}

function isLong(gap: string): boolean {
  return gap.split(/\r\n|[\n\r\u2028\u2029]/, MOST_BLANK_LINES + 2).length > MOST_BLANK_LINES + 1;
}
