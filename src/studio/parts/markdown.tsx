import type { MarkedToken, Token, Tokens } from 'marked';
import { createElement, Fragment, memo, type ReactNode, useRef } from 'react';
import { plainText } from '../../runtime/text.js';
import { CopyButton, Scroller } from './basics.js';
import { blocksOf } from './blocks.js';

const WEB_ADDRESS = /^(?:https?:\/\/|mailto:)/i;

/** Elements are made from the parser's tokens, so nothing in the text is ever read as HTML. */
export function Markdown({ text }: { text: string }): ReactNode {
  const source = plainText(text);
  const tokens = useRef<Token[]>([]);
  try {
    tokens.current = blocksOf(source, tokens.current);
    const blocks = tokens.current.map((token) => createElement(Block, { token }));
    return createElement('div', { className: 'markdown' }, ...blocks);
  } catch {
    // Nesting too deep for the parser: the source is still worth reading.
    return <pre>{source}</pre>;
  }
}

const Block = memo(
  ({ token }: { token: Token }): ReactNode => element(token as MarkedToken),
  (before, after) => before.token.raw === after.token.raw,
);

function elements(tokens: Token[]): ReactNode {
  return createElement(Fragment, null, ...(tokens as MarkedToken[]).map(element));
}

function element(token: MarkedToken): ReactNode {
  switch (token.type) {
    case 'space':
    case 'def':
      return null;
    case 'paragraph':
      return <p>{elements(token.tokens)}</p>;
    case 'heading':
      // A reply's levels may skip, which the page's outline must not.
      return <h2 className={`depth-${token.depth}`}>{elements(token.tokens)}</h2>;
    case 'blockquote':
    case 'strong':
    case 'em':
    case 'del':
      return createElement(token.type, null, elements(token.tokens));
    case 'br':
    case 'hr':
      return createElement(token.type);
    case 'codespan':
      return <code>{token.text}</code>;
    case 'code':
      return (
        <div className="code">
          <pre>{token.text}</pre>
          <CopyButton label="Copy" text={token.text} />
        </div>
      );
    case 'list':
      return token.ordered ? (
        <ol start={Number(token.start)}>{elements(token.items)}</ol>
      ) : (
        <ul>{elements(token.items)}</ul>
      );
    case 'list_item':
      return <li>{elements(token.tokens)}</li>;
    case 'checkbox':
      return token.checked ? '☑ ' : '☐ ';
    case 'table':
      return table(token);
    case 'link':
      return link(token.href, elements(token.tokens));
    case 'image':
      // Loading it would tell its host whatever the model had put in the address.
      return link(token.href, `Image: ${token.text || token.href}`);
    case 'text':
      return token.tokens ? elements(token.tokens) : decoded(token.text);
    case 'escape':
      return token.text;
    case 'html':
      if (/^<br\s*\/?>$/i.test(token.raw)) return <br />;
      return token.block ? <pre>{token.raw.trimEnd()}</pre> : token.raw;
  }
}

function link(href: string, words: ReactNode): ReactNode {
  if (!WEB_ADDRESS.test(href)) return words;
  return (
    <a href={href} title={href} target="_blank" rel="noreferrer">
      {words}
    </a>
  );
}

function table({ header, rows }: Tokens.Table): ReactNode {
  const row = (cells: Tokens.TableCell[]): ReactNode =>
    createElement(
      'tr',
      null,
      ...cells.map(({ header, align, tokens }) =>
        createElement(
          header && tokens.length > 0 ? 'th' : 'td',
          { style: { textAlign: align } },
          elements(tokens),
        ),
      ),
    );
  return (
    <Scroller label="Table">
      <table>
        <thead>{row(header)}</thead>
        {createElement('tbody', null, ...rows.map(row))}
      </table>
    </Scroller>
  );
}

function decoded(text: string): string {
  return text.replace(/&#?\w+;/g, (entity) =>
    plainText(new DOMParser().parseFromString(`<p>${entity}`, 'text/html').body.textContent),
  );
}
