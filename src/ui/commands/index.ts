import { agents } from './agents.js';
import { chart } from './chart.js';
import { check } from './check.js';
import { clear } from './clear.js';
import type { Command } from './command.js';
import { compact } from './compact.js';
import { cost } from './cost.js';
import { diff } from './diff.js';
import { doctor } from './doctor.js';
import { exportSession } from './export.js';
import { fork } from './fork.js';
import { help } from './help.js';
import { mcp } from './mcp.js';
import { memory } from './memory.js';
import { mode } from './mode.js';
import { model } from './model.js';
import { mouse } from './mouse.js';
import { plan } from './plan.js';
import { policy } from './policy.js';
import { quit } from './quit.js';
import { resume } from './resume.js';
import { run, workflows } from './run.js';
import { schema } from './schema.js';
import { settings } from './settings.js';
import { trust } from './trust.js';
import { undo } from './undo.js';
import { down, up } from './up.js';

/** In the order of /help and of completion. */
export const COMMANDS: readonly Command[] = [
  help,
  up,
  down,
  check,
  diff,
  schema,
  chart,
  undo,
  plan,
  run,
  workflows,
  mode,
  policy,
  trust,
  model,
  settings,
  cost,
  compact,
  agents,
  mcp,
  doctor,
  memory,
  exportSession,
  mouse,
  resume,
  fork,
  clear,
  quit,
];
