import { describe, expect, it } from 'vitest';
import { blueprintSchema } from '../../../src/solidx/blueprint/schema.js';
import { loadCatalog } from '../../../src/solidx/metadata/catalog.js';
import { readSketch } from '../../../src/solidx/sketch/read.js';
import { apply, fixtureProject, plan } from '../../support/project.js';

const CRM = {
  module: 'crm',
  models: {
    company: { fields: { name: 'shortText' } },
    lead: { fields: { age: 'int', stage: { values: 'new, won' } } },
  },
};

/** What is made of these models in a project with CRM. The result must be a blueprint that applies. */
async function read(models, module = 'crm') {
  const project = fixtureProject();
  await apply(project, CRM);
  const { blueprint, notes } = readSketch(blueprintSchema.parse({ module, models }), loadCatalog(project));
  await plan(project, blueprint);
  const fields = blueprint.models.flatMap(({ name, fields }) =>
    fields.map((field) => `${name}.${Object.values(field).join(' ')}`),
  );
  return { module: blueprint.module, fields, notes: notes.join(' ') };
}
const model = (name, ...fields) => ({ name, fields });

describe('a sketch', () => {
  it('never changes the type of a field that it restates, and says so', async () => {
    const { fields, notes } = await read([
      model('lead', { name: 'age', type: 'shortText' }, { name: 'stage', type: 'enum', values: ['lost'] }),
    ]);
    expect(fields).toEqual(['lead.stage lost']);
    expect(notes).toBe('Left lead.age as it is: int.');
  });

  it("goes to a changed model's own module, but not to that of one it only mentions", async () => {
    const city = { name: 'city', type: 'shortText' };
    expect((await read([model('companies', city)], 'sales')).module).toBe('crm');
    const mention = model('company', { name: 'name', type: 'shortText' });
    expect((await read([mention, model('depot', city)], 'stock')).module).toBe('stock');
  });

  it('leaves optional what existing rows could not meet', async () => {
    const code = { name: 'code', type: 'shortText', required: true };
    const { fields, notes } = await read([model('lead', code), model('call', code)]);
    expect(fields).toEqual(['lead.code shortText', 'call.code shortText true']);
    expect(notes).toContain('Left lead.code optional');
  });

  it('mends a type that the name tells against', async () => {
    const given = {
      workEmail: 'shortText',
      seenAt: 'date',
      unitPrice: 'integer',
      zipCode: 'integer',
      seat: 'date',
    };
    const { fields, notes } = await read([{ name: 'call', fields: given }]);
    expect(fields.map((field) => field.split(' ')[1])).toEqual([
      'email',
      'datetime',
      'decimal',
      'shortText',
      'date',
    ]);
    expect(notes).toContain('Made call.seenAt datetime and not date');
  });

  it('lets a choice that is named in the plural take several', async () => {
    const { fields } = await read([
      { name: 'call', fields: { tags: { values: 'a' }, status: { values: 'b' } } },
    ]);
    expect(fields).toEqual(['call.tags a true', 'call.status b']);
  });

  it('takes repeated models and fields once', async () => {
    const [date, text] = ['date', 'shortText'].map((type) => ({ name: 'day', type }));
    expect((await read([model('call', date, text), model('Calls', text)])).fields).toEqual(['call.day date']);
  });

  it('links a field named after a model, and not one whose target is missing', async () => {
    const { fields } = await read([
      model('call', { name: 'leadId', type: 'integer' }, { name: 'town', type: 'relation', to: 'town' }),
      model('note', { name: 'role', type: 'shortText' }),
    ]);
    expect(fields).toEqual(['call.leadId relation lead', 'call.town shortText', 'note.role shortText']);
  });

  it('keeps one side of a relation that is given on both', async () => {
    const link = (name, to) => ({ name, type: 'relation', to });
    const title = { name: 'title', type: 'shortText' };
    const { fields, notes } = await read([
      model('team', title, link('reps', 'rep')),
      model('rep', link('team', 'team')),
    ]);
    expect(fields).toEqual(['team.title shortText', 'rep.team relation team']);
    expect(notes).toBe('Left out team.reps, taking it for the other side of rep.team.');
  });

  it('does not take a field that is being removed for the other side', async () => {
    const { fields } = await read([
      model('stage', { name: 'title', type: 'shortText' }, { name: 'leads', type: 'relation', to: 'lead' }),
      model('lead', { name: 'stage', remove: true }),
    ]);
    expect(fields).toContain('stage.leads relation lead true');
  });
});
