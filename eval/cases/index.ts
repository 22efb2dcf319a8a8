import type { Case } from '../case.js';
import { HELD_OUT } from './held-out.js';
import { TUNING } from './tuning.js';

export const SETS = { tuning: TUNING, 'held-out': HELD_OUT } satisfies Record<string, Case[]>;

export type SetName = keyof typeof SETS;
