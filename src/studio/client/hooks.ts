import { useCallback, useEffect, useState } from 'react';
import { messageOf } from '../../runtime/errors.js';

const HIDDEN_SLOWDOWN = 6;

export interface Resource<Value> {
  /** The last that was loaded. It stays while a later load is under way, or fails. */
  value?: Value | undefined;
  error?: string | undefined;
  reload(): void;
}

/** Loads again when `load` changes, when the page is looked at again, and every `everyMs`. */
export function useResource<Value>(load: () => Promise<Value>, everyMs?: number): Resource<Value> {
  const [state, setState] = useState<Omit<Resource<Value>, 'reload'>>({});
  const [attempt, setAttempt] = useState(0);
  const reload = useCallback(() => setAttempt((count) => count + 1), []);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new attempt is a reason to load.
  useEffect(() => {
    let isCurrent = true;
    let timer: number | undefined;
    const settle = (news: typeof state): void => {
      if (!isCurrent) return;
      setState((old) => ({ value: old.value, ...news }));
      if (everyMs) timer = window.setTimeout(reload, everyMs * (document.hidden ? HIDDEN_SLOWDOWN : 1));
    };
    load().then(
      (value) => settle({ value }),
      (error) => settle({ error: messageOf(error) }),
    );
    const onSeen = (): void => {
      if (!document.hidden) reload();
    };
    document.addEventListener('visibilitychange', onSeen);
    return () => {
      isCurrent = false;
      clearTimeout(timer);
      document.removeEventListener('visibilitychange', onSeen);
    };
  }, [load, everyMs, attempt, reload]);
  return { ...state, reload };
}

export interface Task {
  isBusy: boolean;
  error: string;
  /** Does nothing while earlier work is under way. */
  run(work: () => Promise<unknown>): void;
}

export function useTask(): Task {
  const [isBusy, setBusy] = useState(false);
  const [error, setError] = useState('');
  const run = (work: () => Promise<unknown>): void => {
    if (isBusy) return;
    setBusy(true);
    setError('');
    work()
      .catch((failure) => setError(messageOf(failure)))
      .finally(() => setBusy(false));
  };
  return { isBusy, error, run };
}
