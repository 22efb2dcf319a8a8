import { withInertTags } from './text.js';

export interface StepResult {
  id: string;
  text: string;
}

const OWN_TAGS = ['result', 'user_request', 'memories'];

/** What an agent reads of the request, and of the steps before its own. */
export function handover(request: string, results: readonly StepResult[]): string {
  return [
    `<user_request>\n${request}\n</user_request>`,
    ...results.map(({ id, text }) => `<result step="${id}">\n${withInertTags(text, OWN_TAGS)}\n</result>`),
  ].join('\n\n');
}

/** One result as it is, or several under their names. */
export function joined(results: readonly StepResult[]): string {
  return results.map(({ id, text }) => (results.length > 1 ? `## ${id}\n\n${text}` : text)).join('\n\n');
}
