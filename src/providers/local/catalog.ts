import { existsSync } from 'node:fs';
import { totalmem } from 'node:os';
import { join } from 'node:path';
import { cacheFolder } from '../../config/paths.js';
import type { HubModel } from '../download.js';
import type { Size } from '../window.js';

/** A model that Armature can fetch by itself. */
export interface Listed extends Size {
  name: string;
  /** The memory of the smallest machine that it suits, in bytes. */
  machine: number;
  /** The weights come last. */
  source: HubModel;
}

/** In order of preference. */
export const CATALOG: [Listed, Listed] = [
  {
    name: 'qwen3-4b',
    parameters: 4.0e9,
    trainedLength: 262_144,
    // With its context it takes 5 GB, which an 8 GB laptop cannot spare beside SolidX.
    machine: 11e9,
    source: {
      name: 'unsloth/Qwen3-4B-Instruct-2507-GGUF',
      revision: 'a06e946bb6b655725eafa393f4a9745d460374c9',
      files: [
        {
          path: 'Qwen3-4B-Instruct-2507-Q4_K_M.gguf',
          bytes: 2_497_281_120,
          sha256: '3605803b982cb64aead44f6c1b2ae36e3acdb41d8e46c8a94c6533bc4c67e597',
        },
      ],
    },
  },
  {
    name: 'smollm2-1.7b',
    parameters: 1.7e9,
    trainedLength: 8192,
    machine: 0,
    source: {
      name: 'HuggingFaceTB/SmolLM2-1.7B-Instruct',
      revision: '31b70e2e869a7173562077fd711b654946d38674',
      files: [
        {
          path: 'config.json',
          bytes: 908,
          sha256: '994f50b16abb4ae00880baefe03c10260b5bd608d2bf586f7056ca05a534feea',
        },
        {
          path: 'tokenizer_config.json',
          bytes: 3764,
          sha256: '4ec77d44f62efeb38d7e044a1db318f6a939438425312dfa333b8382dbad98df',
        },
        {
          path: 'tokenizer.json',
          bytes: 2_104_556,
          sha256: '9ca9acddb6525a194ec8ac7a87f24fbba7232a9a15ffa1af0c1224fcd888e47c',
        },
        {
          path: 'model.safetensors',
          bytes: 3_422_777_952,
          sha256: 'f55217be716b6a997b97b9d8d7eb6fad02e00858f5010ec24f64603c3a98a0e8',
        },
      ],
    },
  },
];

/** Part of a converted file's name, so that a new converter makes a new file. */
export const CONVERTED = 'q8_0-v1.gguf';

export function listed(name: string): Listed | undefined {
  return CATALOG.find((model) => model.name === name.toLowerCase());
}

export function folderOf({ source }: Listed, env: NodeJS.ProcessEnv): string {
  return join(cacheFolder(env), 'models', source.name, source.revision);
}

export function needsConverting({ source }: Listed): boolean {
  return source.files.length > 1;
}

export function fileOf(model: Listed, env: NodeJS.ProcessEnv): string {
  return join(folderOf(model, env), needsConverting(model) ? CONVERTED : (model.source.files[0]?.path ?? ''));
}

export function isInstalled(model: Listed, env: NodeJS.ProcessEnv): boolean {
  return existsSync(fileOf(model, env));
}

export function fitsMemory({ machine }: Listed): boolean {
  return Math.min(totalmem(), process.constrainedMemory() || Number.POSITIVE_INFINITY) >= machine;
}

export function downloadSize({ source }: Listed): string {
  return formatBytes(source.files.reduce((sum, { bytes }) => sum + bytes, 0));
}

export function formatBytes(bytes: number): string {
  return bytes >= 1e9 ? `${(bytes / 1e9).toFixed(1)} GB` : `${Math.round(bytes / 1e6)} MB`;
}
