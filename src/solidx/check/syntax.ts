import { type JSONPath, printParseErrorCode, visit } from 'jsonc-parser';
import startCase from 'lodash-es/startCase.js';
import { DEEPEST_JSON } from '../../runtime/json-depth.js';
import type { Code } from './codes.js';
import { quote } from './issue.js';

export interface SyntaxFault {
  code: Code;
  offset: number;
  steps?: JSONPath;
  message: string;
  remedy: string;
}

/** Where a value starts, or its key does, and the same for what it holds. */
export interface Place {
  offset: number;
  members?: Map<string | number, Place>;
}

/** Where each value is, and what parsing hides or stops at: the first error, or else each repeated key. */
export function readSyntax(text: string): { root: Place; faults: SyntaxFault[] } {
  const root: Place = { offset: 0 };
  const repeats: SyntaxFault[] = [];
  const open: Map<string | number, Place>[] = [];
  /** The place that the next value takes, unless it is an item of an array. */
  let awaiting: Place | undefined = root;
  let invalid: SyntaxFault | undefined;
  const refuse = (offset: number, [cause, remedy]: [string, string]): never => {
    invalid = { code: 'invalid-json', offset, message: `The file is not valid JSON: ${cause}.`, remedy };
    throw invalid;
  };
  const placeValue = (offset: number): Place => {
    const place = awaiting ?? { offset };
    const items = open.at(-1);
    if (!awaiting) items?.set(items.size, place);
    awaiting = undefined;
    return place;
  };
  const enter = (offset: number): void => {
    const members = new Map();
    placeValue(offset).members = members;
    if (open.push(members) > DEEPEST_JSON)
      refuse(offset, [`it nests more than ${DEEPEST_JSON} levels deep`, 'Flatten it.']);
  };
  try {
    visit(
      text,
      {
        onObjectBegin: enter,
        onArrayBegin: enter,
        onObjectEnd: () => void open.pop(),
        onArrayEnd: () => void open.pop(),
        onLiteralValue: (_value, offset) => void placeValue(offset),
        onObjectProperty(key, offset, _length, _line, _column, path) {
          const keys = open.at(-1);
          if (keys?.has(key)) {
            const message = `The key ${quote(key)} is in one object twice, and only this one counts.`;
            repeats.push({
              code: 'duplicate-key',
              offset,
              steps: [...path(), key],
              message,
              remedy: 'Merge the two.',
            });
          }
          awaiting = { offset };
          keys?.set(key, awaiting);
        },
        onError(error, offset, length) {
          const name = printParseErrorCode(error);
          refuse(name === 'UnexpectedEndOfString' ? offset + length : offset, explain(name, text, offset));
        },
      },
      { disallowComments: true },
    );
  } catch (error) {
    if (!invalid) throw error;
  }
  return { root, faults: invalid ? [invalid] : repeats };
}

function explain(error: string, text: string, offset: number): [cause: string, remedy: string] {
  const rest = text.slice(offset, offset + 7);
  if (/^([<=>])\1{6}/.test(rest)) return ['it has the markers of a merge conflict', 'Resolve the conflict.'];
  if (text.trim() === '') return ['it is empty', 'Restore it, or delete it.'];
  if (rest === '') return ['it ends before its brackets are closed', 'Restore the end of the file.'];
  if (error === 'UnexpectedEndOfString')
    return [
      'a string is still open at the end of this line',
      'Write a line break as \\n, or close the string.',
    ];
  if (error === 'InvalidCommentToken') return ['it has a comment', 'Remove it.'];
  if (/^[\]}]/.test(rest) && text.slice(0, offset).trimEnd().endsWith(','))
    return ['there is a comma before this bracket', 'Remove the comma.'];
  return [startCase(error).toLowerCase(), 'Mend the text here; nothing else is checked until it parses.'];
}
