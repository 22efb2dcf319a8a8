import { TextDecoder } from '@exodus/bytes/encoding.js';
import { gfm } from '@joplin/turndown-plugin-gfm';
import { Readability } from '@mozilla/readability';
import sniffEncoding from 'html-encoding-sniffer';
import { Parser } from 'htmlparser2';
import { parseHTML } from 'linkedom';
import Turndown from 'turndown';
import { counted } from '../../runtime/text.js';
import type { Download } from './download.js';

export interface Article {
  title: string;
  markdown: string;
}

/** Browsers stop nesting here too. */
const DEEPEST = 512;
/** Each takes kilobytes, and a thread that runs out of memory may take the whole process with it. */
const MOST_NODES = 250_000;
const LONGEST_TITLE = 200;
const PERMALINK = /^[#¶§🔗]$/u;
const BLOCKS = 'ul, ol, h1, h2, h3, h4, h5, h6, hr, blockquote';
const NEVER_CONTENT = 'script, style, template, svg, iframe, title, nav, [hidden]';

export function extract({ url, isHtml, charset, bytes }: Download): Article {
  const encoding = sniffEncoding(bytes, { transportLayerEncodingLabel: charset, defaultEncoding: 'UTF-8' });
  const text = new TextDecoder(encoding).decode(bytes);
  if (!isHtml) return { title: '', markdown: text.trim() };

  const { document } = parseHTML(isWholeDocument(text) ? text : `<html><body>${text}</body></html>`);
  const title = document.querySelector('title')?.textContent ?? '';
  const base = URL.parse(document.querySelector('base')?.getAttribute('href') ?? '', url)?.href ?? url;
  for (const element of document.querySelectorAll(NEVER_CONTENT)) element.remove();
  const article = new Readability(document, { keepClasses: true }).parse();
  return {
    title: (title || article?.title || '').replace(/\s+/g, ' ').trim().slice(0, LONGEST_TITLE),
    markdown: converter(base).turndown(article?.content ?? ''),
  };
}

/** Whether it spells out `html` and `body`, which this DOM does not supply. Refuses too much on the way. */
function isWholeDocument(html: string): boolean {
  let depth = 0;
  let hasBody = false;
  let nodes = 0;
  const count = (): void => {
    if (++nodes > MOST_NODES) throw new Error(`it has over ${counted(MOST_NODES, 'element')} and attributes`);
  };
  new Parser({
    onattribute: count,
    oncomment: count,
    onopentagname(name): void {
      count();
      if (++depth > DEEPEST) throw new Error(`its elements are nested more than ${DEEPEST} deep`);
      hasBody ||= name === 'body' && depth === 2;
    },
    onclosetag(): void {
      depth--;
    },
  }).end(html);
  return hasBody;
}

function converter(base: string): Turndown {
  return new Turndown({ headingStyle: 'atx', codeBlockStyle: 'fenced', bulletListMarker: '-' })
    .use(gfm)
    .addRule('table with blocks', {
      // The plugin would give such a table as HTML.
      filter: (node) => node.nodeName === 'TABLE' && Boolean(node.querySelector(BLOCKS)),
      replacement: (rows, table) => `\n\n${table.querySelector('caption')?.textContent ?? ''}\n${rows}\n\n`,
    })
    .addRule('image', { filter: 'img', replacement: (_, node) => node.getAttribute('alt') ?? '' })
    .addRule('link', {
      filter: 'a',
      replacement(content, node): string {
        const href = node.getAttribute('href') ?? '#';
        const target = href.startsWith('#') ? '' : (URL.parse(href, base)?.href ?? '');
        const words = content.replace(/\s+/g, ' ').trim();
        if (PERMALINK.test(words)) return '';
        return words && /^https?:/.test(target) ? `[${words}](${target})` : content;
      },
    });
}
