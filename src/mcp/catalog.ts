import { setImmediate as breathe } from 'node:timers/promises';
import * as z from 'zod';
import { messageOf } from '../runtime/errors.js';
import { counted, oneLine } from '../runtime/text.js';
import { bounded } from './limits.js';
import { exposedName } from './names.js';
import { type ArgumentSchema, readSchema } from './schema.js';

const MOST_TOOLS = 5000;
/** Of all a server's descriptions and schemas together. */
const MOST_CHARACTERS = 32_000_000;
const LONGEST_DESCRIPTION = 2000;
const TOOLS_BETWEEN_PAUSES = 25;

/** Looser than the protocol, so that one faulty tool does not cost the whole page. */
export const pageSchema = z.object({ tools: z.array(z.unknown()), nextCursor: z.string().nullish() });
type Page = z.output<typeof pageSchema>;

const listedSchema = z.object({
  name: z.string().regex(/^\P{C}{1,200}$/u),
  description: z.string().catch(''),
  inputSchema: z.unknown().default({}),
  annotations: z.record(z.string(), z.unknown()).catch({}),
  execution: z.record(z.string(), z.unknown()).catch({}),
});
type Listed = z.output<typeof listedSchema>;

export interface ServerTool extends ArgumentSchema {
  /** What models and rules call it. */
  name: string;
  /** What its server calls it. */
  ownName: string;
  description: string;
  /** What the server says of its effect. */
  claim: 'read' | 'destructive' | undefined;
}

export interface Catalog {
  /** In order of name. */
  tools: ServerTool[];
  warnings: string[];
}

export async function readCatalog(
  server: string,
  page: (cursor?: string) => Promise<Page>,
): Promise<Catalog> {
  const warnings = new Set<string>();
  const tools = new Map<string, ServerTool>();
  let count = 0;
  let characters = 0;
  for await (const entry of entries(page, warnings)) {
    // Checking hundreds of schemas at a stretch would hold up the keyboard.
    if (++count % TOOLS_BETWEEN_PAUSES === 0) await breathe();
    const { data: listed } = listedSchema.safeParse(entry);
    if (!listed) {
      warnings.add('A tool without a usable name is left out.');
      continue;
    }
    const name = exposedName(server, listed.name);
    if (tools.has(name)) continue;
    try {
      const tool = toTool(name, listed);
      tools.set(name, tool);
      characters += listed.description.length + JSON.stringify(tool.schema).length;
    } catch (error) {
      warnings.add(`${listed.name} is left out: ${oneLine(messageOf(error), 200)}.`);
    }
    if (characters > MOST_CHARACTERS) {
      warnings.add(`Only its first ${counted(MOST_CHARACTERS, 'character')} of tools are read.`);
      break;
    }
  }
  return { tools: [...tools.values()].sort((a, b) => (a.name < b.name ? -1 : 1)), warnings: [...warnings] };
}

async function* entries(page: (cursor?: string) => Promise<Page>, warnings: Set<string>): AsyncGenerator {
  const cursors = new Set<string>();
  let room = MOST_TOOLS;
  for (let cursor: string | undefined; ; ) {
    const { tools, nextCursor } = await page(cursor);
    yield* tools.slice(0, room);
    room -= tools.length || 1;
    // An empty string is a cursor like any other.
    cursor = nextCursor ?? undefined;
    if (room < 0) warnings.add(`Only its first ${MOST_TOOLS} tools are read.`);
    if (room < 0 || cursor === undefined) return;
    if (cursors.has(cursor)) {
      warnings.add('It repeated a cursor while listing its tools, so some may be missing.');
      return;
    }
    cursors.add(cursor);
  }
}

function toTool(
  name: string,
  { name: ownName, description, inputSchema, annotations, execution }: Listed,
): ServerTool {
  if (execution.taskSupport === 'required') throw new Error('it runs only as a task, which is not supported');
  const destructive = annotations.destructiveHint === true ? 'destructive' : undefined;
  const claim = annotations.readOnlyHint === true ? 'read' : destructive;
  try {
    return {
      name,
      ownName,
      claim,
      description: bounded(description, LONGEST_DESCRIPTION),
      ...readSchema(inputSchema),
    };
  } catch (error) {
    throw new Error(`its schema cannot be used (${messageOf(error)})`);
  }
}
