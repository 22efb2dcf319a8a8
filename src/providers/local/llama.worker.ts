import { messageOf } from '../../runtime/errors.js';
import { serveJobs } from './child.js';
import { type Generation, type Loading, Runner } from './runner.js';

export type Job = { describe: string } | { load: Loading; generate: Generation };

let loaded: { key: string; runner: Runner } | undefined;

serveJobs<Job>(async (job, listeners) => {
  const file = 'describe' in job ? job.describe : job.load.file;
  const unusable = (error: unknown): never => {
    throw new Error(`${file} could not be loaded as a GGUF model: ${messageOf(error)}`);
  };
  if ('load' in job && !loaded) listeners.onStatus('loading the model');
  const library = await import('node-llama-cpp');
  if ('describe' in job) {
    const info = await library
      .readGgufFileInfo(file, { sourceType: 'filesystem', logWarnings: false })
      .catch(unusable);
    const weightsIn = (dimensions: readonly (number | bigint)[]): number =>
      dimensions.reduce<number>((product, each) => product * Number(each), 1);
    return {
      parameters: info.fullTensorInfo?.reduce((sum, { dimensions }) => sum + weightsIn(dimensions), 0),
      trainedLength: Number(info.architectureMetadata.context_length),
    };
  }
  const key = JSON.stringify(job.load);
  if (loaded?.key !== key) {
    // A laptop has room for one model.
    await loaded?.runner.dispose();
    loaded = undefined;
    loaded = { key, runner: await Runner.load(library, job.load) };
  }
  return loaded.runner.generate(job.generate, listeners);
});
