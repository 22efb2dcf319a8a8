import type { RunOptions } from '../solidx/platform/stage.js';
import { EXIT, type ExitStatus } from './exit.js';
import { Progress } from './progress.js';
import { onStopSignal } from './stop-signal.js';

/** Shows the progress of long work, prints the text that it gives, and lets it tidy up after Ctrl-C. */
export async function withProgress(work: (options: RunOptions) => Promise<string>): Promise<ExitStatus> {
  const progress = new Progress();
  const controller = new AbortController();
  const stopListening = onStopSignal(() => controller.abort());
  try {
    console.log(
      await work({ signal: controller.signal, onProgress: progress.show }).finally(() => progress.stop()),
    );
    return EXIT.done;
  } catch (error) {
    if (!controller.signal.aborted) throw error;
    progress.print('Cancelled. It is safe to run the command again.');
    return EXIT.interrupted;
  } finally {
    stopListening();
  }
}
