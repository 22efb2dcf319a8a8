import { expect, onTestFinished, test } from 'vitest';
import { readEnv } from '../../../src/solidx/platform/env.js';
import { GENERATIONS, leadWith, mcpOn, waitingId } from '../../support/mcp-server.js';
import { sql } from '../../support/rows.js';
import { realProject } from '../../support/solidx.js';

test('an MCP client builds and starts real SolidX, learns no secret, and cannot drop data alone', async () => {
  const project = await realProject();
  onTestFinished(() => project.cleanup());
  const { call } = await mcpOn({ project }).connect('stdio', GENERATIONS[0]);
  await call('solid_create_model_with_fields', { module: 'crm', model: 'lead', fields: ['name', 'fax'] });

  const started = await call('solid_up', {}, { onprogress() {}, resetTimeoutOnProgress: true });
  const env = readEnv(project);
  expect(started).toEqual({ isError: false, text: expect.stringContaining(`:${env.PORT}`) });
  for (const secret of [env.SOLID_ADMIN_PASSWORD, env.DEFAULT_DATABASE_PASSWORD]) {
    expect(started.text).not.toContain(secret);
  }

  await sql(project, "INSERT INTO crm_lead (name, fax) VALUES ('Ada', '1')");
  expect(waitingId(await call('solid_apply', leadWith({ name: 'fax', remove: true })))).toBeDefined();
  expect(await sql(project, 'SELECT fax FROM crm_lead')).toEqual([{ fax: '1' }]);
});
