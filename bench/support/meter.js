import { sumBy } from 'lodash-es';
import { childrenOf, cpuMsOf, kibibytesOf, tickedMs, treeOf } from './processes.js';

const SAMPLE_MS = 25;

/** Measures the processes that are started after it is made, with their descendants. Fixtures are started before. */
export class Meter {
  #fixtures = new Set(childrenOf(process.pid));
  #aside = { wallMs: 0, cpuMs: 0 };

  /** `peakMiB` is the most that the processes alive at one time had ever held. */
  async measure(work) {
    let peak = 0;
    const sample = () => {
      peak = Math.max(
        peak,
        sumBy(this.#processes(), (pid) => kibibytesOf(pid, 'VmHWM')),
      );
    };
    const aside = { wallMs: 0, cpuMs: 0 };
    this.#aside = aside;
    const sampling = setInterval(sample, SAMPLE_MS);
    const { result, wallMs, cpuMs } = await this.#timed(work).finally(() => clearInterval(sampling));
    sample();
    return { result, wallMs: wallMs - aside.wallMs, cpuMs: cpuMs - aside.cpuMs, peakMiB: peak / 1024 };
  }

  /** Leaves a part of the work out of the times. */
  untimed = async (work) => {
    const { result, wallMs, cpuMs } = await this.#timed(work);
    this.#aside.wallMs += wallMs;
    this.#aside.cpuMs += cpuMs;
    return result;
  };

  async #timed(work) {
    const [cpuMs, began] = [this.#cpuMs(), performance.now()];
    const result = await work();
    return { result, wallMs: performance.now() - began, cpuMs: this.#cpuMs() - cpuMs };
  }

  #processes() {
    return childrenOf(process.pid)
      .filter((pid) => !this.#fixtures.has(pid))
      .flatMap(treeOf);
  }

  #cpuMs() {
    return tickedMs(process.pid).children + sumBy(this.#processes(), cpuMsOf);
  }
}
