import { execa } from 'execa';
import { expect, it } from 'vitest';
import { armatureIn, CLI, callOf, planFor } from '../support/cli.js';
import { official, support } from '../support/mcp/index.js';
import { tempFolder } from '../support/temp.js';

// It times the reconnection, which a busy machine can delay, hence the retries.
// The suite's other client scenarios are for OAuth and elicitation, which Armature does not offer.
it.each([
  ['initialize', []],
  ['tools_call', [callOf('mcp__suite__add_numbers', { a: 2, b: 3 })]],
  ['sse-retry', [callOf('mcp__suite__test_reconnection', {})]],
])('the built program passes the official scenario %s', { retry: 2 }, async (scenario, calls) => {
  const cwd = tempFolder();
  const { env, model } = await armatureIn(cwd, [planFor('mcp_agent'), ...calls, 'Done.']);
  // The suite adds its server's address to the command.
  const command = `f() { ARMATURE_MCP_SERVERS__SUITE__URL=$1 "${process.execPath}" "${CLI}" --yes go; }; f`;
  const preloads = ['loopback.js', 'glob-sync.js'].flatMap((file) => ['--import', support(file)]);
  const { exitCode, all } = await execa(
    process.execPath,
    [...preloads, official('conformance'), 'client', '--command', command, '--scenario', scenario],
    { cwd, env, extendEnv: false, reject: false, all: true },
  );
  expect(all).toMatch(/Passed: ([1-9]\d*)\/\1, 0 failed/);
  expect(exitCode).toBe(0);
  expect(model.requests[1].messages[0].text).not.toContain('Not available');
});
