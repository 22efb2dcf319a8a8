import type { Prompt, Turn } from './adapter.js';

/** The first character of a mark that opens or ends a turn, in the common families of open models. */
const MARK_START =
  /<(?=[|｜][\w▁]+[|｜]?>|\w+\|>|(?:start|end)_of_turn>|[be]os>)|\[(?=\/?(?:INST|SYSTEM_PROMPT|TOOL_RESULTS)\])/g;

/**
 * Ollama and llama.cpp find special tokens anywhere in a prompt, so a page or a file could end its own turn
 * and speak as the user. Neither has a way to escape one, but with a space in it, it is only text.
 */
export function withoutMarkup({ system, tools, turns, ...rest }: Prompt): Prompt {
  return {
    ...rest,
    system: spaced(system),
    tools: tools.map((tool) => ({ ...tool, description: spaced(tool.description) })),
    turns: turns.map(spacedTurn),
  };
}

function spacedTurn(turn: Turn): Turn {
  if (turn.role !== 'results') return { ...turn, text: spaced(turn.text) };
  return { ...turn, results: turn.results.map((result) => ({ ...result, text: spaced(result.text) })) };
}

function spaced(text: string): string {
  return text.replace(MARK_START, '$& ');
}
