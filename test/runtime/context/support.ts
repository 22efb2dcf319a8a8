import { estimateTokens } from '../../../src/runtime/context/tokens.js';
import { harness, toolThat } from '../../support/runtime.js';

export const prose = (length, word = 'word') => `${word} `.repeat(length).slice(0, length).toWellFormed();
export const fetchTool = toolThat('fetch', ({ n, size }) => `Page ${n}: ${prose(size)} END${n}`);
export const isSummarising = ({ system }) => system.startsWith('You write notes');
export const sizeOf = ({ system, tools, messages }) =>
  estimateTokens([system, tools, messages.map(({ summary, native, ...sent }) => sent)]);

/** A harness whose one model has `window.tokens`, and gives `summary` when asked for one. */
export function windowed(tokens, { summary = () => 'SUMMARY', ...options }) {
  const made = harness({ tools: [fetchTool], limits: { modelCalls: 5000, cost: 5000 }, ...options });
  const scripted = made.runtime.modelFor;
  const window = { tokens };
  const summaries = [];
  const models = new Map();
  made.runtime.modelFor = async (agent) => {
    const inner = await scripted(agent);
    const model = models.get(agent) ?? {
      id: inner.id,
      get contextLength() {
        return window.tokens;
      },
      async generate(request, listeners) {
        if (!isSummarising(request)) return inner.generate(request, listeners);
        summaries.push(request);
        const text = await summary(request, listeners);
        return { text, calls: [], finish: 'stop', usage: { input: 100, output: 10 }, cost: 0.5 };
      },
    };
    models.set(agent, model);
    return model;
  };
  return { ...made, window, summaries };
}
