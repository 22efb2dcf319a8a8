import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cacheFolder } from '../../config/paths.js';

export function promptFolder(env?: NodeJS.ProcessEnv): string {
  return join(cacheFolder(env), 'prompts');
}

/** What a local model made of a prompt holds that prompt's text, and does not say which session it was from. */
export function clearPromptCache(env?: NodeJS.ProcessEnv): Promise<void> {
  return rm(promptFolder(env), { recursive: true, force: true, maxRetries: 2 });
}
