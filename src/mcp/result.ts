import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { DEEPEST_JSON, valueNestsTooDeep } from '../runtime/json-depth.js';
import { counted, plainText } from '../runtime/text.js';
import type { ToolOutput } from '../runtime/tool.js';

export function outputOf({ content, structuredContent, isError }: CallToolResult): ToolOutput {
  const parts = content.map(textOf);
  if (valueNestsTooDeep(structuredContent))
    parts.push(`[Data nested over ${DEEPEST_JSON} levels deep, not shown]`);
  else if (structuredContent !== undefined && !isRepeated(structuredContent, content))
    parts.push(JSON.stringify(structuredContent));
  return { text: plainText(parts.join('\n\n')), failed: isError === true };
}

/** Servers are meant to give structured content as text too, but some give only a summary there. */
function isRepeated(structured: unknown, content: ContentBlock[]): boolean {
  const texts = content.flatMap((block) => (block.type === 'text' ? [block.text] : []));
  const values = Object.values(structured ?? {});
  if (values.length === 1 && JSON.stringify(values[0]) === JSON.stringify(content)) return true;
  return texts.some((text) => /^\s*[[{]/.test(text) || (values.length === 1 && String(values[0]) === text));
}

function textOf(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource_link':
      return [`Resource ${block.name}: ${block.uri}`, block.description].filter(Boolean).join('\n');
    case 'resource': {
      const { resource } = block;
      const body = 'text' in resource ? resource.text : binaryNote(resource.blob, resource.mimeType);
      return `Resource ${resource.uri}:\n${body}`;
    }
    default:
      return binaryNote(block.data, block.mimeType);
  }
}

function binaryNote(base64: string, type = 'binary data'): string {
  return `[${counted(Buffer.byteLength(base64, 'base64'), 'byte')} of ${type}, not shown]`;
}
