import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { blueprintSchema } from '../../../src/solidx/blueprint/schema.js';
import { askedOnly, LONGEST_REQUEST } from '../../../src/solidx/sketch/asked.js';
import { beyondSketch } from '../../../src/solidx/sketch/beyond.js';

const existing = new Map(
  Object.entries({ pet: ['name', 'kind'], vet: ['name'] }).map(([singularName, names]) => [
    singularName,
    { model: { singularName, pluralName: `${singularName}s`, fields: names.map((name) => ({ name })) } },
  ]),
);

/** From `pet: age vet>vet; vet: phone`, where `>` gives a relation's target. */
function sketchOf(text) {
  const models = text.split('; ').map((part) => {
    const [name, fields = ''] = part.split(': ');
    const specs = fields.split(' ').map((each) => each.split('>'));
    return { name, fields: specs.map(([name, to]) => ({ name, to })) };
  });
  return blueprintSchema.parse({ module: 'clinic', models });
}

function kept(text, sketch, background = '') {
  const { models } = askedOnly(sketchOf(sketch), { text, background }, existing);
  return models.flatMap(({ name, fields }) => fields.map((field) => `${name}.${field.name}`)).join(' ');
}

describe('a sketch, held to the request', () => {
  it.each([
    ['give pets an age', 'pet: age colour weight', 'pet.age'],
    ['pets need a birth date', 'pet: birthDate hireDate', 'pet.birthDate'],
    ['add a monthly fee to vets', 'vet: fee monthlyFee', 'vet.monthlyFee'],
    ['add a logo to vets', 'vet: logoUrl logo vetType', 'vet.logo'],
    ['assign every pet to a vet', 'vet: phone; pet: vet>vet mood', 'pet.vet'],
    ['vet: phone, emial', 'vet: phone email fax', 'vet.phone vet.email'],
    ['Our desk keeps ringing the wrong people. Add a phone to vets.', 'vet: phone fax', 'vet.phone'],
    ['a Cage model with a size', 'cage: name size', 'cage.size'],
    ['Create a Cage model with a size', 'cage: size; keeper: name', 'cage.size'],
    ['Create Cage and Bowl models. A cage has a size.', 'cage: size door; bowl: name', 'cage.size bowl.name'],
    ['Pets need an age, and vets need a fax', 'pet: age fax vet>vet; vet: fax', 'pet.age vet.fax'],
    ['Three changes:\n- pets get an age\n- vets get a fax', 'pet: age fax; vet: fax', 'pet.age vet.fax'],
    ['link each pet to a vet', 'pet: vet>vet; pet_vet: pet>pet vet>vet', 'pet.vet'],
    ['add an age to pets', 'pet: age mother>pet', 'pet.age'],
    ['create a Cage model', 'cage: size; pet: weight', 'cage.size'],
  ])('loses what was not asked for in "%s"', (request, sketch, fields) => {
    expect(kept(request, sketch)).toBe(fields);
  });

  it.each([
    ['add an age and a photo to pets', 'pet: age picture'],
    ['give pets photo and age', 'pet: age picture'],
    ['Add an age to pets. We also want to know when they arrived.', 'pet: age intakeDate'],
    ['vets need a phone and a dob', 'vet: phone dateOfBirth'],
    ['vets need a phone and a full name', 'vet: phone firstName lastName'],
    ['add first and last names to vets', 'vet: firstName lastName'],
    ['add start and end dates to vets', 'vet: startDate endDate'],
    ['vets have an email and a work email', 'vet: email workEmail'],
    ['give vets two phones', 'vet: phone1 phone2'],
    ['add allergies and a bio to pets', 'pet: allergy biography'],
    ['add a wieght and an E-Mail to pets', 'pet: weight email'],
    ['add a phone and the usual address fields to vets', 'vet: phone street city'],
    ['vets need a phone, an email etc.', 'vet: phone email fax'],
    ['Pets need a code. Vets too.', 'pet: code; vet: code'],
    ['Cages have a size. Pets have an age and a cage.', 'cage: size; pet: age cage>cage'],
    ['give vets a bio and a link', 'vet: bio url'],
    ['a Visit model with a reason and a timestamp', 'visit: reason createdAt'],
    ['link pets and vets', 'petVet: pet>pet vet>vet'],
    ['make the pet model useful', 'pet: age weight'],
    ['a clinic module with Cage and Keeper models', 'cage: clinicName size keeper>keeper; keeper: name'],
    ['a module with keepers, to track keeper salary', 'keeper: name salary'],
    ['I need a small hotel app', 'room: number; guest: name'],
    ['Create keepers with a name and their cages with a size', 'keeper: name; cage: size warden>keeper'],
    ['ajoute un prix et une description au modèle pet', 'pet: price description'],
    ['Füge bei pet Gewicht und Status hinzu', 'pet: weight status'],
    ['añade a vet un teléfono y un email', 'vet: phone email'],
    ['给 vet 添加 email 和电话', 'vet: email phone'],
    ['add a make, a list, a from and a to field to pets', 'pet: make list from to'],
  ])('stays whole for "%s"', (request, sketch) => {
    const whole = sketchOf(sketch).models;
    expect(askedOnly(sketchOf(sketch), { text: request, background: '' }, existing)).toEqual({
      models: whole,
      notes: [],
    });
  });

  it('stays whole for a long document', () => {
    expect(kept(`give pets an age${' '.repeat(LONGEST_REQUEST)}`, 'pet: age weight')).toBe(
      'pet.age pet.weight',
    );
  });

  it('takes the fields of a follow-up from the message before', () => {
    expect(kept('same for vets', 'vet: notes fax', 'Earlier: add notes to pets')).toBe('vet.notes');
  });

  it('loses rules and removals that were not asked for, and says so', () => {
    const fields = { chip: { unique: true, default: '0' }, kind: { remove: true }, name: { unique: true } };
    const sketch = blueprintSchema.parse({ module: 'clinic', models: { pet: { fields } } });
    expect(askedOnly(sketch, { text: 'add a chip to pets', background: '' }, existing)).toEqual({
      models: [{ name: 'pet', fields: [{ name: 'chip' }] }],
      notes: [
        'Left out what you did not ask for: "unique" on pet.chip, "default" on pet.chip, removing pet.kind.',
      ],
    });
    const text = 'Add a chip to pets, 0 by default, no two alike. Drop the kind.';
    expect(askedOnly(sketch, { text, background: '' }, existing).models[0].fields).toEqual(
      expect.arrayContaining(sketch.models[0].fields.slice(0, 2)),
    );
  });

  it('loses the removal of a model that was never mentioned', () => {
    const models = { pet: { fields: 'age' }, vet: { remove: true } };
    const sketch = blueprintSchema.parse({ module: 'clinic', models });
    const namesFor = (text) =>
      askedOnly(sketch, { text, background: '' }, existing).models.map(({ name }) => name);
    expect([namesFor('give pets an age'), namesFor('give pets an age, and drop vets')]).toEqual([
      ['pet'],
      ['pet', 'vet'],
    ]);
  });

  it('makes a relation a list where the request says so', () => {
    const request = { text: 'a vet sees several pets, and a pet has one cage', background: '' };
    const { models } = askedOnly(sketchOf('vet: patient>pet; pet: cage>cage'), request, existing);
    expect(models.map(({ fields }) => fields[0].many)).toEqual([true, undefined]);
  });

  it('never loses a field that the request spells out', () => {
    const names = fc.uniqueArray(fc.stringMatching(/^[a-f]{2,6}( [a-f]{2,6})?$/), {
      minLength: 1,
      maxLength: 6,
    });
    const property = fc.property(names, fc.constantFrom('pet', 'cage'), (fields, name) => {
      const sketch = blueprintSchema.parse({ module: 'clinic', models: [{ name, fields }] });
      const request = { text: `add ${fields.join(', ')} to ${name}`, background: '' };
      expect(askedOnly(sketch, request, existing).models).toEqual(sketch.models);
    });
    fc.assert(property, { seed: 1, numRuns: 100 });
  });
});

describe('what a sketch cannot hold', () => {
  it.each([
    ['put Pets and Vets under a Care menu', 'pet: name care>care', 'menu'],
    ['In the clinic module, add a Nurse role that can edit pets', 'nurse: name; pet: editorRole', 'role'],
    ['Split the pet form into tabs: Health, and Other', 'pet: health other', 'tabs'],
    ['Our staff get lost. I want a kanban of pets by kind.', 'pet: kind', 'kanban'],
    ['hide the kind in the pet list view', 'pet: kind', 'view'],
  ])('is all of "%s"', (request, sketch, what) => {
    expect(beyondSketch(request, sketchOf(sketch))).toEqual({ what, only: true });
  });

  it('may be part of a request', () => {
    const request = 'Give pets an age, and add a Nurse role';
    expect(beyondSketch(request, sketchOf('pet: age'))).toEqual({ what: 'role', only: false });
  });

  it.each([
    ['Create a Cage model with list views and menus', 'cage: size'],
    ['create a kennel module and its menus', 'cage: size'],
    ['a shop with cages and bowls, with menus', 'cage: size; bowl: size'],
    ['add an age to pets and show it in the list view', 'pet: age'],
    ['Pets need an age. It should be in the form view.', 'pet: age'],
    ['give vets a role: surgeon or locum', 'vet: role'],
    ['we need menu items with a price', 'menuItem: price'],
    ['posts have a title and a number of views', 'post: title viewCount'],
    ['I want to view the age of each pet', 'pet: age'],
  ])('is not in "%s"', (request, sketch) => {
    expect(beyondSketch(request, sketchOf(sketch))).toBeUndefined();
  });
});
