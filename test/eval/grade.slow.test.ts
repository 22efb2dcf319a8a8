import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { countBy } from 'lodash-es';
import { expect, test } from 'vitest';
import { SETS } from '../../eval/cases/index.js';
import { tempFolder } from '../support/temp.js';
import { applying, attempt, modelThat } from './support.js';

const caseNamed = (id) => SETS.tuning.find((each) => each.id === id);
const faultsOf = async (id, calls, agent?) =>
  (await attempt(caseNamed(id), () => modelThat(calls, agent))).faults.join('\n');
const adding = (module, name, fields, more = {}) => applying({ module, models: [{ name, fields }], ...more });
const email = { email: 'email' };
const todo = { title: 'shortText', notes: 'longText', dueDate: 'date', done: 'boolean' };

test('a third of each kind is held out, and no id is used twice', () => {
  const [tuning, heldOut] = Object.values(SETS).map((cases) => countBy(cases, 'kind'));
  expect(tuning).toEqual(
    Object.fromEntries(Object.entries(heldOut).map(([kind, count]) => [kind, count * 2])),
  );
  const ids = Object.values(SETS).flatMap((cases) => cases.map(({ id }) => id));
  expect(new Set(ids).size).toBe(ids.length);
});

test.each([
  ['contact-email', adding('crm', 'Contacts', { 'Email Address': 'email' })],
  [
    'todo',
    adding('todos', 'Todo Item', {
      task_title: 'string',
      note: 'text',
      due_on: 'datetime',
      isCompleted: 'bool',
    }),
  ],
  ['contact-company', adding('crm', 'contact', { employer: { to: 'company' } })],
  ['contact-company', adding('crm', 'company', { staff: { type: 'one-to-many', to: 'contact' } })],
  [
    'lead-source',
    adding('crm', 'lead', {
      leadSource: { values: ['Web', 'tel:Phone', 'REFERRAL'] },
      isHot: { type: 'boolean', default: true },
    }),
  ],
])('%s passes in another spelling', async (id, calls) => {
  expect(await faultsOf(id, calls)).toBe('');
});

test.each([
  ['is shortText, not email', 'contact-email', adding('crm', 'contact', { email: 'shortText' })],
  [
    'contact.title was not asked for',
    'contact-email',
    adding('crm', 'contact', { ...email, title: 'shortText' }),
  ],
  ['lead.email was not asked for', 'contact-email', adding('crm', 'lead', email)],
  ['contact.fax was lost', 'contact-email', adding('crm', 'contact', { ...email, fax: { remove: true } })],
  [
    'contact.phone was changed',
    'contact-email',
    adding('crm', 'contact', { ...email, phone: { label: 'Tel' } }),
  ],
  ['is required', 'contact-email', adding('crm', 'contact', { email: { type: 'email', required: true } })],
  [
    'Sales in roles was not asked for',
    'contact-email',
    adding('crm', 'contact', email, { roles: [{ name: 'Sales', can: [{ model: 'lead', do: ['read'] }] }] }),
  ],
  [
    'no longer shows phone',
    'contact-email',
    applying({ module: 'crm', models: [{ name: 'contact', fields: email, list: ['name', 'email'] }] }),
  ],
  [
    'is many-to-many',
    'contact-company',
    adding('crm', 'contact', { company: { to: 'company', many: true } }),
  ],
  ['no relation to company', 'contact-company', adding('crm', 'contact', { company: 'shortText' })],
  ['is not unique', 'vat-number', adding('crm', 'company', { vatNumber: 'shortText' })],
  ['offers phone, web', 'lead-source', adding('crm', 'lead', { source: { values: ['phone', 'web'] } })],
  ['not true', 'lead-source', adding('crm', 'lead', { hot: 'boolean' })],
  ['in the module misc', 'todo', adding('misc', 'task', todo)],
  [
    'The model tag was not asked for',
    'todo',
    applying({
      module: 'todo',
      models: [
        { name: 'task', fields: todo },
        { name: 'tag', fields: { name: 'shortText' } },
      ],
    }),
  ],
  [
    'would lose data',
    'rename-field',
    adding('works', 'worker', {
      fullName: { type: 'shortText', required: true },
      labourName: { remove: true },
    }),
  ],
  [
    'was given SalaryController',
    'manager-role',
    applying({
      module: 'works',
      roles: [{ name: 'Manager', can: [{ model: ['worker', 'salary'], do: ['read', 'update'] }] }],
    }),
  ],
  ['should not have changed', 'list-modules', adding('crm', 'contact', email)],
  ['The work went to solidx_agent', 'bar-chart', []],
])('a wrong result fails: %s', async (fault, id, calls) => {
  expect(await faultsOf(id, calls)).toContain(fault);
});

test('a model can run no command, start nothing, and reach nothing outside its project', async () => {
  const outside = tempFolder();
  const calls = [
    ['bash', { command: `touch ${join(outside, 'ran')}` }],
    ['solid_up', {}],
    ['filesystem_tool', { action: 'write', path: 'solid-api/node_modules/typescript/a.txt', content: 'x' }],
    ['solid_check', { path: outside }],
    ['filesystem_tool', { action: 'write', path: join(outside, 'ran'), content: 'x' }],
  ];
  const { events } = await attempt(caseNamed('list-modules'), () => modelThat(calls));
  expect(events.filter(({ type }) => type === 'tool_started').map(({ tool }) => tool)).toEqual(['plan']);
  expect(events.filter(({ type }) => type === 'tool_finished')).toHaveLength(calls.length + 1);
  expect(existsSync(join(outside, 'ran'))).toBe(false);
});

test('a model that never finishes, or only gives empty replies, fails its case', async () => {
  const slow = await attempt(caseNamed('list-modules'), () => [{ hang: 'before' }], { seconds: 1 });
  expect(slow.faults[0]).toContain('time limit');
  const empty = await attempt(caseNamed('list-modules'), () => () => ({}));
  expect(empty.faults[0]).toContain('empty reply');
});
