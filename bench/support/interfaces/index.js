// Each driver's `start(place)` gives an object that is stopped when the measurement is over.
// All but MCP's converse: `send(text)` and `approve()` resolve to `{ text, waiting }` when the turn ends or waits,
// and throw if it fails. Each file says what else its driver can do.
import * as chat from './chat.js';
import * as headless from './headless.js';
import * as library from './library.js';
import * as mcp from './mcp.js';
import * as rest from './rest.js';
import * as websocket from './websocket.js';

export const INTERFACES = { chat, headless, websocket, rest, mcp, library };

/** The interfaces to Armature's own agents. */
export const AGENT_INTERFACES = ['chat', 'headless', 'websocket', 'rest'];

/** For a scenario's `through`: the same work through each of these. */
export function alike(names, work) {
  return Object.fromEntries(names.map((name) => [name, work]));
}
