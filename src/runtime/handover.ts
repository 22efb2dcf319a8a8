export interface StepResult {
  id: string;
  text: string;
}

/** A result can quote a web page or a server, which must not end the result or pose as the user. */
const OWN_TAG = /<(?=[\s/]*(result|user_request|memories)\b)/gi;

/** What an agent reads of the request, and of the steps before its own. */
export function handover(request: string, results: readonly StepResult[]): string {
  return [
    `<user_request>\n${request}\n</user_request>`,
    ...results.map(({ id, text }) => `<result step="${id}">\n${text.replace(OWN_TAG, '&lt;')}\n</result>`),
  ].join('\n\n');
}

/** One result as it is, or several under their names. */
export function joined(results: readonly StepResult[]): string {
  return results.map(({ id, text }) => (results.length > 1 ? `## ${id}\n\n${text}` : text)).join('\n\n');
}
