import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { parse } from 'yaml';
import { packagePath } from '../src/config/paths.js';
import { blueprintSchema } from '../src/solidx/blueprint/schema.js';
import { planChange } from '../src/solidx/plan-change.js';
import { requireProject } from '../src/solidx/project.js';

type Files = Record<string, string>;

interface Fixture {
  blueprint?: string;
  /** Damages the text of the metadata file. */
  spoil?(metadata: string): string;
}

const BUILDER = 'node_modules/@solidxai/code-builder';

const BARE: Files = {
  'solid-api/package.json': JSON.stringify({ dependencies: { '@solidxai/core': '0.1.10' } }),
  'solid-ui/package.json': '{}',
};

const CRM = `
module: crm
models:
  - name: company
    fields: [{ name: name, type: shortText, required: true, unique: true }]
  - name: contact
    fields:
      - { name: name, type: shortText, required: true }
      - { name: phone, type: shortText }
      - { name: fax, type: shortText }
  - name: lead
    fields:
      - { name: name, type: shortText, required: true }
      - { name: stage, values: [new, contacted, won], default: new }
      - { name: nextCall, type: date }
      - { name: company, to: company }
      - { name: owner, to: user }
`;

const LIBRARY = `
module: library
models:
  - name: author
    fields: [{ name: name, type: shortText, required: true }]
  - name: book
    fields: [{ name: title, type: shortText, required: true }, { name: author, to: author }]
`;

const WORKS = `
module: works
models:
  - name: site
    fields: [{ name: name, type: shortText, required: true }]
  - name: worker
    fields: [{ name: labourName, type: shortText, required: true }, { name: site, to: site }]
  - name: salary
    fields: [{ name: month, type: shortText }, { name: amount, type: decimal }, { name: worker, to: worker }]
  - name: advance
    fields: [{ name: reason, type: shortText }, { name: amount, type: decimal }]
`;

const FIXTURES = {
  empty: {},
  crm: { blueprint: CRM },
  library: { blueprint: LIBRARY },
  works: { blueprint: WORKS },
  badlyMerged: {
    blueprint: LIBRARY,
    spoil(metadata) {
      const document = JSON.parse(metadata);
      document.menus.push(document.menus.at(-1));
      document.views[0].layout.children.push({ type: 'field', attrs: { name: 'penName' } });
      return JSON.stringify(document, null, 2);
    },
  },
} satisfies Record<string, Fixture>;

export type FixtureName = keyof typeof FIXTURES;

const generated = new Map<FixtureName, Files>();

/** Makes `root` a small project with the real code generator, but no platform and no database. */
export async function writeFixture(root: string, name: FixtureName, more: Files = {}): Promise<void> {
  rmSync(root, { recursive: true, force: true });
  writeFiles(root, BARE);
  mkdirSync(dirname(join(root, 'solid-api', BUILDER)), { recursive: true });
  symlinkSync(packagePath(BUILDER), join(root, 'solid-api', BUILDER), 'junction');
  const files = generated.get(name) ?? (await generate(root, FIXTURES[name]));
  generated.set(name, files);
  writeFiles(root, { ...files, ...more });
}

async function generate(root: string, { blueprint, spoil }: Fixture): Promise<Files> {
  if (!blueprint) return {};
  const { files } = await planChange(requireProject(root, {}), blueprintSchema.parse(parse(blueprint)));
  return Object.fromEntries(
    files.map(({ path, after }) => [
      path,
      spoil && path.endsWith('-metadata.json') ? spoil(after ?? '') : (after ?? ''),
    ]),
  );
}

export function writeFiles(root: string, files: Files): void {
  for (const [path, text] of Object.entries(files)) {
    mkdirSync(dirname(join(root, path)), { recursive: true });
    writeFileSync(join(root, path), text);
  }
}
