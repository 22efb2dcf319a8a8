export interface Signal {
  promise: Promise<void>;
  resolve(): void;
}

/** Node 20 has no Promise.withResolvers. */
export function signalOnce(): Signal {
  let resolve = (): void => {};
  const promise = new Promise<void>((done) => {
    resolve = done;
  });
  return { promise, resolve };
}
