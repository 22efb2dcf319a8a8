import { type JSONPath, printParseErrorCode, visit } from 'jsonc-parser';
import startCase from 'lodash-es/startCase.js';
import { DEEPEST_JSON } from '../../runtime/json-depth.js';
import type { Module } from '../metadata/catalog.js';
import { walk } from '../metadata/json.js';
import type { Code } from './codes.js';
import { quote } from './issue.js';

const MOST_REPEATS = 1000;

interface SyntaxFault {
  code: Code;
  offset: number;
  steps?: JSONPath;
  message: string;
  remedy: string;
}

/** What parsing hides or stops at: the first error, or else each repeated key. */
export function syntaxFaults({ text: file, document, keys, unreadable }: Module): SyntaxFault[] {
  if (file === null || (!unreadable && keys === countKeys(document))) return [];
  const text = file.replace(/^\uFEFF/, '');
  const repeats: SyntaxFault[] = [];
  const open: Set<string>[] = [];
  let invalid: SyntaxFault | undefined;
  const refuse = (offset: number, [cause, remedy]: [string, string]): never => {
    invalid = { code: 'invalid-json', offset, message: `The file is not valid JSON: ${cause}.`, remedy };
    throw invalid;
  };
  const enter = (offset: number): void => {
    if (open.push(new Set()) > DEEPEST_JSON)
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
        onObjectProperty(key, offset, _length, _line, _column, path) {
          const seen = open.at(-1);
          if (seen?.has(key) && repeats.length < MOST_REPEATS) {
            const message = `The key ${quote(key)} is in one object twice, and only this one counts.`;
            repeats.push({
              code: 'duplicate-key',
              offset,
              steps: [...path(), key],
              message,
              remedy: 'Merge the two.',
            });
          }
          seen?.add(key);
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
  return invalid ? [invalid] : repeats;
}

function countKeys(document: object): number {
  let count = 0;
  walk(document, (holder) => {
    if (!Array.isArray(holder)) count += Object.keys(holder).length;
  });
  return count;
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
