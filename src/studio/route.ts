import { useSyncExternalStore } from 'react';

export const TABS = ['chat', 'timeline', 'plan'] as const;
export type Tab = (typeof TABS)[number];

export type Route =
  | { page: 'session'; id: string | undefined; tab: Tab }
  | { page: 'schema'; subject: string }
  | { page: 'inbox' | 'sessions' | 'unknown' };

export function sessionLink(id: string, tab: Tab = 'chat'): string {
  return `#/sessions/${id}${tab === 'chat' ? '' : `/${tab}`}`;
}

export function schemaLink(subject: string): string {
  return subject ? `#/schema?${new URLSearchParams({ of: subject })}` : '#/schema';
}

/** The route is in the fragment, so the server has one page to serve, under any prefix. */
export function useRoute(): Route {
  return routeOf(useSyncExternalStore(onHashChange, () => location.hash));
}

function onHashChange(listener: () => void): () => void {
  addEventListener('hashchange', listener);
  return () => removeEventListener('hashchange', listener);
}

function routeOf(hash: string): Route {
  const [path = '', query] = hash.split('?');
  const [, page, id, tabName = 'chat'] = path.split('/');
  if (!page) return { page: 'session', id: undefined, tab: 'chat' };
  if (page === 'schema') return { page, subject: new URLSearchParams(query).get('of') ?? '' };
  if (page === 'inbox' || (page === 'sessions' && !id)) return { page };
  const tab = TABS.find((name) => name === tabName);
  return page === 'sessions' && tab && /^[\w-]+$/.test(id ?? '')
    ? { page: 'session', id, tab }
    : { page: 'unknown' };
}
