import { join } from 'node:path';
import type { Module } from '../metadata/catalog.js';
import { metadataPath } from '../project.js';
import { type Code, SEVERITY, type Severity } from './codes.js';
import { quote, text } from './issue.js';
import { FILE_START, type Position, Positions } from './positions.js';
import { entities } from './rules/entities.js';
import { RULES } from './rules/index.js';
import { runRules } from './run.js';
import { canMove } from './strays.js';
import { syntaxFaults } from './syntax.js';
import type { Stray, Target } from './target.js';

export interface Finding extends Position {
  severity: Severity;
  code: Code;
  /** An absolute path. */
  file: string;
  message: string;
  remedy: string;
  /** Whether `--fix` repairs it. */
  fixable: boolean;
}

type Fault = Pick<Finding, 'code' | 'message' | 'remedy'> & { fixable?: boolean };

/** Every finding, by file and then by line. */
export function check(target: Target): Finding[] {
  const findings: Finding[] = [];
  const add = (
    file: string,
    { path, line, column }: Position,
    { code, message, remedy, fixable = false }: Fault,
  ): void => {
    findings.push({
      severity: SEVERITY[code],
      code,
      file: join(target.root, file),
      path,
      line,
      column,
      message,
      remedy,
      fixable,
    });
  };

  const readable = new Map<Module, Positions>();
  for (const module of target.modules) {
    const file = target.fileOf(module);
    const positions = new Positions(module);
    const syntax = syntaxFaults(module);
    for (const fault of syntax) add(file, positions.at(fault.offset, fault.steps), fault);
    if (syntax[0]?.code === 'invalid-json') continue;
    for (const fault of fileFaults(target, module)) add(file, FILE_START, fault);
    readable.set(module, positions);
  }
  for (const stray of target.strays) add(stray.file, FILE_START, strayFault(target, stray));

  const run = { sources: target.sources, modules: [...readable.keys()] };
  for (const found of runRules([...RULES, entities], target.catalog, run)) {
    const position = readable.get(found.module)?.of(found.at) ?? FILE_START;
    add(target.fileOf(found.module), position, { ...found, fixable: found.fix !== undefined });
  }
  return findings.sort(
    (a, b) => Number(a.file > b.file) - Number(a.file < b.file) || a.line - b.line || a.column - b.column,
  );
}

function* fileFaults({ sources }: Target, module: Module): Generator<Fault> {
  if (module.unreadable) {
    const message = `The file is not SolidX metadata: ${module.unreadable.replace(/\.$/, '')}.`;
    yield {
      code: 'not-metadata',
      message,
      remedy: 'It must be one JSON object with the key moduleMetadata.',
    };
    return;
  }
  if (!sources) return;
  if (module.text?.startsWith('\uFEFF')) {
    const message = "The file starts with a byte order mark, on which SolidX's seeder fails.";
    yield { code: 'byte-order-mark', message, remedy: 'Save it as UTF-8 without one.', fixable: true };
  }
  const stated = text(module.document.moduleMetadata.name);
  if (stated && stated !== module.name) {
    const message = `The module calls itself ${quote(stated)}, but its folder is ${module.name}.`;
    yield {
      code: 'module-name',
      message,
      remedy: "Make the folder, the file's prefix and moduleMetadata.name agree.",
    };
  }
}

function strayFault(target: Target, stray: Stray): Fault {
  const project = target.sources?.project;
  const home = project && metadataPath(project, stray.module);
  const message = `Core ${project?.core.version ?? 'as installed'} ignores this file, and reads only ${home}.`;
  return stray.isCopy
    ? { code: 'ignored-copy', message, remedy: 'Carry any newer edits over, and delete this file.' }
    : {
        code: 'ignored-location',
        message,
        remedy: 'Move it there, with its templates.',
        fixable: canMove(target, stray),
      };
}
