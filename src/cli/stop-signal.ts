export const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/** Calls `stop` at the first signal to stop; a second one ends the process at once. Returns how to stop listening. */
export function onStopSignal(stop: () => void): () => void {
  const off = (): void => {
    for (const signal of STOP_SIGNALS) process.off(signal, listener);
  };
  const listener = (): void => {
    // Not at once: a library's exit hook that finds itself the only listener raises the signal again.
    setImmediate(off);
    stop();
  };
  for (const signal of STOP_SIGNALS) process.on(signal, listener);
  return off;
}

export function stopSignal(): Promise<void> {
  return new Promise(onStopSignal);
}
