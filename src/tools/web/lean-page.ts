import JSDOMParser from '@mozilla/readability/JSDOMParser.js';
import { type Handler, Parser } from 'htmlparser2';
import { counted } from '../../runtime/text.js';

type Attributes = Record<string, string>;

/** The `pre` that is open. */
interface Listing {
  element: Element;
  depth: number;
  /** Those of a bare `pre` are an index's or a letter's. In `code` they are a highlighter's. */
  keepsLinks: boolean;
  isAtLineStart: boolean;
}

/** Browsers stop nesting here too. */
const DEEPEST = 512;
/** A thread that runs out of memory may take the whole process with it. */
const MOST_NODES = 250_000;

const setOf = (words: string): Set<string> => new Set(words.split(' '));
/** Pages may leave these out, so the document has its own. */
const FRAME = setOf('html head body');
const NEVER_CONTENT = setOf('script noscript style template svg iframe nav button select textarea');
/** Markdown has no mark for these, nor for the likes of Word's `o:p`, so only what they hold is kept. */
const UNMARKED = /^(span|font)$|[^a-z\d-]/;
/** What Readability or the Markdown depends on. */
const READ_ATTRIBUTES = setOf(
  'class id role rel itemprop aria-modal href src alt colspan rowspan start summary name property content',
);
const BLOCK = /^(p|div|section|h[1-6]|pre|[uod]l|li|d[td]|table|t(head|body|[rhd]))$/i;
/** Given an author, Readability does not search every element for a byline to take out. */
const EMPTY = '<html><head><meta name="author" content="-"/></head><body></body></html>';
const HIDING_STYLE = /(^|;)\s*(display\s*:\s*none|visibility\s*:\s*hidden)/i;
const LANGUAGE = /\b(?:language|highlight-source|highlight-text)-([\w+#-]+)/;

/**
 * A document of only what may be content, since Readability and Turndown go over every node many times.
 * Most elements in documentation are highlighting, and here become the plain text of their code.
 */
export class LeanPage implements Partial<Handler> {
  readonly document: Document;
  /** For each open tag, where its content goes: nowhere, if it is dropped. */
  private readonly places: (Element | undefined)[] = [];
  private listing: Listing | undefined;
  private nodes = 0;

  constructor(html: string, url: string) {
    this.document = new JSDOMParser().parse(EMPTY, url);
    this.places.push(this.document.body);
    new Parser(this).end(html);
  }

  onopentag(name: string, attributes: Attributes): void {
    this.count();
    if (this.places.length > DEEPEST) throw new Error(`its elements are nested more than ${DEEPEST} deep`);
    const parent = this.places.at(-1);
    this.places.push(parent && this.placeFor(name, attributes, parent));
  }

  onclosetag(): void {
    this.places.pop();
    if (this.listing?.depth === this.places.length) this.listing = undefined;
  }

  ontext(text: string): void {
    const parent = this.places.at(-1);
    if (!parent) return;
    const { lastChild } = parent;
    if (this.listing) this.listing.isAtLineStart = text.endsWith('\n');
    else if (text.trim() === '' && BLOCK.test((lastChild ?? parent).nodeName)) return;
    if (lastChild?.nodeName === '#text') lastChild.textContent += text;
    else parent.appendChild(this.document.createTextNode(text));
  }

  onattribute(): void {
    this.count();
  }

  oncomment(): void {
    this.count();
  }

  private count(): void {
    if (++this.nodes > MOST_NODES)
      throw new Error(`it has over ${counted(MOST_NODES, 'element')} and attributes`);
  }

  private placeFor(name: string, attributes: Attributes, parent: Element): Element | undefined {
    if (FRAME.has(name)) return parent;
    if (NEVER_CONTENT.has(name) || isHidden(attributes)) return undefined;
    if (name === 'title') return this.add(name, {}, this.document.head);
    if (this.listing) return this.placeInListing(name, attributes, parent, this.listing);
    if (UNMARKED.test(name)) return parent;
    const element = this.add(name, attributes, parent);
    if (name === 'pre') {
      this.listing = { element, depth: this.places.length, keepsLinks: true, isAtLineStart: true };
      noteLanguage(element, `${element.className} ${parent.className}`);
    }
    return element;
  }

  private placeInListing(name: string, attributes: Attributes, parent: Element, listing: Listing): Element {
    if (name === 'a' && listing.keepsLinks) return this.add(name, attributes, parent);
    if (name === 'code') listing.keepsLinks = false;
    const startsLine = name === 'code' ? noteLanguage(listing.element, attributes.class) : BLOCK.test(name);
    if (name === 'br' || (startsLine && !listing.isAtLineStart)) this.ontext('\n');
    return parent;
  }

  private add(name: string, attributes: Attributes, parent: Element): Element {
    const element = this.document.createElement(name);
    for (const key in attributes)
      if (READ_ATTRIBUTES.has(key)) element.setAttribute(key, attributes[key] ?? '');
    parent.appendChild(element);
    return element;
  }
}

/** Wikipedia hides the picture of a formula from screen readers, though its `alt` is the formula. */
function isHidden({ hidden, style = '', class: classes = '', 'aria-hidden': unspoken }: Attributes): boolean {
  return (
    hidden !== undefined ||
    HIDING_STYLE.test(style) ||
    (unspoken === 'true' && !classes.includes('fallback-image'))
  );
}

function noteLanguage(element: Element, classes = ''): boolean {
  const language = LANGUAGE.exec(classes)?.[1];
  if (language) element.setAttribute('data-language', language);
  return language !== undefined;
}
