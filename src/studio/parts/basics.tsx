import { type MouseEvent, type ReactNode, useEffect, useState } from 'react';
import { flushSync } from 'react-dom';
import { counted, plainText } from '../../runtime/text.js';
import type { Resource } from '../client/hooks.js';

export function PageHeader({ title, children }: { title: string; children?: ReactNode }): ReactNode {
  return (
    <div className="page-header">
      <h1 tabIndex={-1}>{plainText(title)}</h1>
      {children}
    </div>
  );
}

/** For when what had the focus is gone. */
export function focusHeading(): void {
  document.querySelector('h1')?.focus();
}

export function Empty({ title, children }: { title: string; children: ReactNode }): ReactNode {
  return (
    <div className="empty">
      <h2>{title}</h2>
      <p>{children}</p>
    </div>
  );
}

export function Problem({ text, retry }: { text: string | undefined; retry?: () => void }): ReactNode {
  return (
    text && (
      <div className="notice error" role="alert">
        <span>{plainText(text)}</span>
        {retry && (
          <button type="button" onClick={retry}>
            Try again
          </button>
        )}
      </div>
    )
  );
}

export function Loading(): ReactNode {
  return (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}

export function Loaded<Value>(props: {
  from: Resource<Value>;
  children(value: Value): ReactNode;
}): ReactNode {
  const { value, error, reload } = props.from;
  return (
    <>
      <Problem text={error} retry={reload} />
      {value === undefined ? !error && <Loading /> : props.children(value)}
    </>
  );
}

const STATUS_WORDS: Record<string, string> = { ok: 'done', limit: 'hit a limit', unfinished: 'cut short' };

/** In words as well as colour. */
export function Status({ of }: { of: string }): ReactNode {
  return <span className={`status ${of}`}>{STATUS_WORDS[of] ?? of}</span>;
}

interface FoldProps {
  summary: ReactNode;
  className?: string;
  startsOpen?: boolean;
  children(): ReactNode;
}

/** What is folded away is not drawn. */
export function Fold({ summary, className, startsOpen = false, children }: FoldProps): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  return (
    <details
      className={className}
      open={isOpen}
      onToggle={({ currentTarget }) => setOpen(currentTarget.open)}
    >
      <summary>{summary}</summary>
      {isOpen && children()}
    </details>
  );
}

/** The keyboard can scroll only what it can reach. */
export function Scroller(props: { label: string; className?: string; children: ReactNode }): ReactNode {
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls.
    <figure className={`scroller ${props.className ?? ''}`} aria-label={props.label} tabIndex={0}>
      {props.children}
    </figure>
  );
}

export function CopyButton({ label, text }: { label: string; text: string }): ReactNode {
  const [isCopied, setCopied] = useState(false);
  useEffect(() => {
    const timer = setTimeout(() => isCopied && setCopied(false), 2000);
    return () => clearTimeout(timer);
  }, [isCopied]);
  // Browsers offer the clipboard only on loopback and over TLS.
  if (!isSecureContext) return null;
  return (
    <button
      type="button"
      aria-live="polite"
      onClick={() => navigator.clipboard.writeText(text).then(() => setCopied(true))}
    >
      {isCopied ? 'Copied' : label}
    </button>
  );
}

/** The start of a list that is too long to draw at once. */
export function Earliest<Entry>(props: {
  of: Entry[];
  page: number;
  noun: string;
  children(entry: Entry, at: number): ReactNode;
}): ReactNode {
  const { of: entries, page, noun, children } = props;
  const [shown, setShown] = useState(page);
  return (
    <>
      {entries.slice(0, shown).map(children)}
      {entries.length > shown && (
        <button type="button" className="more" onClick={() => setShown(shown * 4)}>
          Show more ({counted(entries.length - shown, noun)} left)
        </button>
      )}
    </>
  );
}

/** The end of a list that grows, a page at a time. Keys are places in the whole list. */
export function Latest<Entry>(props: {
  of: Entry[];
  page: number;
  children(entry: Entry, at: number): ReactNode;
}): ReactNode {
  const { of: entries, page, children } = props;
  const [pages, setPages] = useState(1);
  // It moves a page at a time, so that what is being read does not slip away with each new entry.
  const first = Math.max(0, Math.floor(entries.length / page) - pages) * page;
  const showEarlier = ({ currentTarget }: MouseEvent): void => {
    const wasFirst = currentTarget.nextElementSibling;
    flushSync(() => setPages(pages + 1));
    wasFirst?.scrollIntoView({ block: 'center' });
  };
  return (
    <>
      {first > 0 && (
        <button type="button" className="earlier" onClick={showEarlier}>
          Show earlier
        </button>
      )}
      {entries.slice(first).map((entry, index) => children(entry, first + index))}
    </>
  );
}
