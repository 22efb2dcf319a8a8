import { InputError } from '../../runtime/errors.js';
import { download, type Network, systemNetwork } from './download.js';
import { extractInThread } from './extract-thread.js';
import { causeOf, within } from './http.js';

export interface Webpage {
  url: string;
  title: string;
  /** Its Markdown, in pieces that each fit one result. */
  pages: string[];
}

export interface ReadOptions {
  privateHosts: readonly string[];
  /** For the download and the parsing together. */
  seconds: number;
  network?: Network;
}

const PAGE_LENGTH = 12_000;

export async function readWebpage(url: URL, options: ReadOptions, interrupt: AbortSignal): Promise<Webpage> {
  const { privateHosts, seconds, network = systemNetwork } = options;
  try {
    return await within(seconds, interrupt, async (signal) => {
      const { markdown, ...found } = await extractInThread(
        download(url, privateHosts, network, signal),
        signal,
      );
      if (markdown === '') throw new Error('it has no text, and may need JavaScript to show any');
      return { ...found, pages: paginate(markdown) };
    });
  } catch (error) {
    if (error instanceof InputError) throw error;
    throw new Error(`${url.href} could not be read: ${causeOf(error)}.`);
  }
}

/** Cuts between paragraphs where it can, else between lines or words. */
export function paginate(text: string): string[] {
  const pages: string[] = [];
  for (let start = 0; start < text.length; ) {
    let page = text.slice(start, start + PAGE_LENGTH);
    if (start + PAGE_LENGTH < text.length) {
      const cut = ['\n\n', '\n', ' '].map((gap) => page.lastIndexOf(gap)).find((at) => at > PAGE_LENGTH / 2);
      page = cut ? page.slice(0, cut) : page.replace(/[\ud800-\udbff]$/, '');
    }
    pages.push(page);
    start += page.length;
  }
  return pages;
}
