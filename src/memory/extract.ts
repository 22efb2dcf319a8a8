import { readFileSync } from 'node:fs';
import * as z from 'zod';
import { packagePath } from '../config/paths.js';
import type { Spend } from '../runtime/events.js';
import type { Model } from '../runtime/model.js';
import { REDACTED } from '../runtime/text.js';
import type { Collection } from './collection.js';
import { dayOf, type Entry, EVERYWHERE, MEMORY_TYPES, type NewEntry } from './entry.js';

/** What comes after this much is pasted, not said. */
const LONGEST_MESSAGE = 6000;
const MOST_MEMORIES = 8;
const LONGEST_FACT = 500;
const COMPARED_WITH = 5;

const REMEMBER = {
  name: 'remember',
  description: 'Save memories.',
  prompt: 'extractor.md',
  schema: z.object({
    memories: z.array(
      z.object({
        text: z.string().trim(),
        type: z.enum(MEMORY_TYPES).catch('semantic'),
        scope: z.enum(['user', 'project']).catch('project'),
      }),
    ),
  }),
};

const RECONCILE = {
  name: 'reconcile',
  description: 'Say how new memories bear on stored ones.',
  prompt: 'reconciler.md',
  schema: z.object({
    verdicts: z.array(
      z.object({
        new: z.coerce.number(),
        verdict: z.enum(['repeats', 'replaces']),
        stored: z.coerce.number(),
      }),
    ),
  }),
};

export interface Extraction {
  model: Model;
  folder: string;
  signal: AbortSignal;
  /** Opened only if there is something to save. */
  collection(): Promise<Collection>;
  redact(text: string): string;
  onSpend(spend: Spend & { milliseconds: number }): void;
}

/** One word, read without the conversation, states nothing. */
export function mayHoldFact(words: string): boolean {
  return !/^\w*\p{P}*$/u.test(words.trim());
}

/**
 * Saves what is worth keeping of the user's words. The call that writes memories sees nothing else,
 * and the call that sees stored memories can only point at them, so nothing is ever mined twice.
 */
export async function extract(
  words: string,
  job: Extraction,
): Promise<{ saved: string[]; replaced: string[] }> {
  const today = dayOf(Date.now());
  const found = await ask(
    job,
    REMEMBER,
    `Today is ${today}. The message:\n\n${words.slice(0, LONGEST_MESSAGE)}`,
  );
  const facts = found
    .flatMap(({ memories }) => memories)
    .map(({ text, type, scope }) => ({
      text: job.redact(text),
      type,
      scope: scope === 'user' ? EVERYWHERE : job.folder,
    }))
    .filter(({ text }) => text !== '' && text.length <= LONGEST_FACT && !text.includes(REDACTED))
    .slice(0, MOST_MEMORIES);
  if (facts.length === 0) return { saved: [], replaced: [] };

  const collection = await job.collection();
  const { store } = collection;
  const { kept, outdated } = await reconcile(
    facts.filter((fact) => !store.has(fact)),
    collection,
    job,
  );
  const results = store.add(kept);
  if (outdated.length > 0) store.erase(outdated.map(({ id }) => id));
  return {
    saved: kept.filter((_, at) => results[at]?.isNew).map(({ text }) => text),
    replaced: outdated.map(({ text }) => text),
  };
}

async function reconcile(
  facts: NewEntry[],
  collection: Collection,
  job: Extraction,
): Promise<{ kept: NewEntry[]; outdated: Entry[] }> {
  const question = { scopes: [EVERYWHERE, job.folder], limit: COMPARED_WITH, patience: job.signal };
  const hits = await Promise.all(facts.map(({ text }) => collection.search(text, question)));
  const stored = [...new Map(hits.flat().map((hit) => [hit.id, hit])).values()];
  if (stored.length === 0) return { kept: facts, outdated: [] };

  const shown = ({ text, scope }: NewEntry, id: number): object => ({
    id,
    scope: scope === EVERYWHERE ? 'user' : 'project',
    text: job.redact(text),
  });
  const both = {
    new: facts.map((fact, at) => shown(fact, at + 1)),
    stored: stored.map((entry) => shown(entry, entry.id)),
  };
  const verdicts = (await ask(job, RECONCILE, JSON.stringify(both)))
    .flatMap((call) => call.verdicts)
    .flatMap(({ verdict, ...ids }) => {
      const [fact, entry] = [facts[ids.new - 1], stored.find(({ id }) => id === ids.stored)];
      return fact && entry ? [{ verdict, fact, entry }] : [];
    });
  const outdated = new Set(
    verdicts.filter(({ verdict }) => verdict === 'replaces').map(({ entry }) => entry),
  );
  // A repeat of what is about to be deleted is all that will be left of it.
  const repeats = verdicts.filter(({ entry }) => !outdated.has(entry)).map(({ fact }) => fact);
  return { kept: facts.filter((fact) => !repeats.includes(fact)), outdated: [...outdated] };
}

/** The arguments of each well-formed call of the tool. */
async function ask<Args>(
  { model, signal, onSpend }: Extraction,
  { name, description, prompt, schema }: Omit<typeof REMEMBER, 'schema'> & { schema: z.ZodType<Args> },
  text: string,
): Promise<Args[]> {
  const { $schema: _, ...parameters } = z.toJSONSchema(schema);
  const started = Date.now();
  const { calls, usage, cost, cached } = await model.generate(
    {
      system: readFileSync(packagePath('prompts', prompt), 'utf8'),
      tools: [{ name, description, parameters }],
      messages: [{ role: 'user', text }],
    },
    { signal, onText() {}, onWarning() {} },
  );
  onSpend({ model: model.id, usage, cost, cached, milliseconds: Date.now() - started });
  return calls.filter((call) => call.name === name).flatMap(({ args }) => schema.safeParse(args).data ?? []);
}
