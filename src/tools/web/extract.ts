import { TextDecoder } from '@exodus/bytes/encoding.js';
import { Readability } from '@mozilla/readability';
import sniffEncoding from 'html-encoding-sniffer';
import type { Download } from './download.js';
import { LeanPage } from './lean-page.js';
import { markdownOf } from './markdown.js';

export interface Article {
  title: string;
  markdown: string;
}

const LONGEST_TITLE = 200;

export function extract({ url, isHtml, charset, bytes }: Download): Article {
  const encoding = sniffEncoding(bytes, { transportLayerEncodingLabel: charset, defaultEncoding: 'UTF-8' });
  const text = new TextDecoder(encoding).decode(bytes);
  if (!isHtml) return { title: '', markdown: text.trim() };

  const { document } = new LeanPage(text, url);
  const title = document.getElementsByTagName('title')[0]?.textContent;
  const article = new Readability(document).parse();
  return {
    title: (title || article?.title || '').replace(/\s+/g, ' ').trim().slice(0, LONGEST_TITLE),
    markdown: markdownOf(article?.content ?? '', document.baseURI),
  };
}
