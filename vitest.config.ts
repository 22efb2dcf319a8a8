import { join } from 'node:path';
import { defineConfig } from 'vitest/config';

// Tests that run our code in their own process must not write in the developer's ~/.armature.
const env = { ARMATURE_HOME: join(import.meta.dirname, 'node_modules/.cache/armature-home') };

const everyday = {
  name: 'everyday',
  env,
  include: ['test/**/*.test.{ts,tsx}'],
  exclude: ['test/**/*.{slow,live}.test.ts'],
  // Many of these spend their time waiting on a pty or a child process.
  maxWorkers: '100%',
  testTimeout: 90_000,
  hookTimeout: 90_000,
};

// These need Redis or PostgreSQL, or start many processes.
const slow = { ...everyday, name: 'slow', include: ['test/**/*.slow.test.ts'], exclude: [] };

// These build and boot a real SolidX on a real PostgreSQL, which takes the whole machine.
const live = {
  name: 'live',
  env,
  include: ['test/**/*.live.test.ts'],
  sequence: { groupOrder: 1 },
  fileParallelism: false,
  testTimeout: 600_000,
  hookTimeout: 1_200_000,
};

export default defineConfig({ test: { projects: [everyday, slow, live].map((test) => ({ test })) } });
