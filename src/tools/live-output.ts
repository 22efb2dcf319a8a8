const EVERY_MS = 100;
const TAIL = 4000;

/** The newest lines, a few times a second. Whole lines only, so that a secret is never split before it is masked. */
export function liveOutput(onOutput: (text: string) => void): { add(text: string): void; stop(): void } {
  let unreported = '';
  let startsMidLine = false;
  const timer = setInterval(() => {
    const end = unreported.lastIndexOf('\n') + 1;
    if (end === 0) return;
    const start = startsMidLine ? unreported.indexOf('\n') + 1 : 0;
    if (end > start) onOutput(unreported.slice(start, end));
    unreported = unreported.slice(end);
    startsMidLine = false;
  }, EVERY_MS);
  return {
    add(text) {
      startsMidLine ||= unreported.length + text.length > TAIL;
      unreported = (unreported + text).slice(-TAIL);
    },
    stop: () => clearInterval(timer),
  };
}
