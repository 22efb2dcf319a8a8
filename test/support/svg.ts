import { DOMParser } from 'linkedom';

/** The content of each of a drawing's text elements. */
export function wordsIn(svg: string) {
  const texts = new DOMParser().parseFromString(svg, 'image/svg+xml').querySelectorAll('text');
  return [...texts].map((text) => text.textContent);
}
