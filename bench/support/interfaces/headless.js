export const title = 'Headless';
const WAITING = 3;

/** Each call is a new process. Its `text` is stdout. */
export function start(place) {
  /** Takes execa's options, and `status`, an exit status to accept besides those of done and waiting. */
  async function command(args, { status, ...options } = {}) {
    const result = await place.run(args, { ...options, reject: false });
    if (![0, WAITING, status ?? 0].includes(result.exitCode)) throw result;
    const { stdout, stderr, exitCode } = result;
    const waiting = exitCode === WAITING;
    if (waiting) place.session = /armature approve ([\w-]+)/.exec(stdout + stderr)?.[1];
    return { text: stdout, stderr, waiting };
  }
  return {
    command,
    send: (text, { until: _, ...options } = {}) =>
      command([...(place.session ? ['--resume', place.session] : []), text], options),
    approve: () => command(['approve', place.session]),
  };
}
