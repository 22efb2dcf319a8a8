import sortedLastIndex from 'lodash-es/sortedLastIndex.js';
import type { Module } from '../metadata/catalog.js';
import { type Member, membersOf, type Span, spanOf } from '../metadata/json-text.js';
import type { At } from './issue.js';

type Steps = (string | number)[];

export interface Position {
  /** A JSON pointer. */
  path: string;
  line: number;
  column: number;
}

export const FILE_START: Position = { path: '', line: 1, column: 1 };

/** Finds the places of values in one file. */
export class Positions {
  private readonly text: string;
  private readonly members = new Map<number, Map<string | number, Member>>();
  private lineStarts?: number[];
  private stepsTo?: (value: object) => Steps;

  constructor(private readonly module: Module) {
    this.text = module.text?.replace(/^\uFEFF/, '') ?? '';
  }

  /** A key that is absent gives the place of the object that lacks it. */
  of([owner, key]: At): Position {
    this.stepsTo ??= pathsIn(this.module.document);
    const steps = this.stepsTo(owner);
    if (key !== undefined && Object.hasOwn(owner, key)) steps.push(key);
    const file = { start: 0, value: spanOf(this.text) };
    const { start } = steps.reduce((place, step) => this.membersOf(place.value).get(step) ?? place, file);
    return this.at(start, steps);
  }

  at(offset: number, steps: Steps = []): Position {
    this.lineStarts ??= [
      0,
      ...Array.from(this.text.matchAll(/\r\n?|\n/g), (end) => end.index + end[0].length),
    ];
    const line = sortedLastIndex(this.lineStarts, offset);
    const path = steps.map((step) => `/${String(step).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
    return { path, line, column: offset - (this.lineStarts[line - 1] ?? 0) + 1 };
  }

  private membersOf(span: Span): Map<string | number, Member> {
    const members =
      this.members.get(span.start) ?? new Map(membersOf(this.text, span).map((each) => [each.key, each]));
    this.members.set(span.start, members);
    return members;
  }
}

/** Gives the keys and indexes that lead from the document's root to one of its objects or lists, but for those inside `skipped` ones. */
export function pathsIn(document: object, skipped?: ReadonlySet<unknown>): (value: object) => Steps {
  const holders = new Map<object, [object, string | number]>();
  const queue = [document];
  for (const holder of queue) {
    for (const [key, value] of Object.entries(holder)) {
      if (typeof value !== 'object' || value === null) continue;
      holders.set(value, [holder, Array.isArray(holder) ? Number(key) : key]);
      if (!skipped?.has(value)) queue.push(value);
    }
  }
  return (value) => {
    const steps: Steps = [];
    for (let up = holders.get(value); up; up = holders.get(up[0])) steps.unshift(up[1]);
    return steps;
  };
}
