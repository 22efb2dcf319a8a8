export const DEEPEST_JSON = 200;

const [QUOTE, BACKSLASH, OPEN_LIST, CLOSE_LIST, OPEN_OBJECT, CLOSE_OBJECT] = Buffer.from('"\\[]{}');

/** `JSON.parse` takes any depth, and whatever then walks the value runs out of stack. */
export function nestsTooDeep(json: string): boolean {
  let depth = 0;
  let inString = false;
  for (let at = 0; at < json.length; at++) {
    const code = json.charCodeAt(at);
    if (code === QUOTE) inString = !inString;
    else if (inString) at += code === BACKSLASH ? 1 : 0;
    else if (code === CLOSE_LIST || code === CLOSE_OBJECT) depth = Math.max(0, depth - 1);
    else if ((code === OPEN_LIST || code === OPEN_OBJECT) && ++depth > DEEPEST_JSON) return true;
  }
  return false;
}

/** The same, for JSON that a library has parsed. */
export function valueNestsTooDeep(value: unknown, room = DEEPEST_JSON): boolean {
  if (typeof value !== 'object' || value === null) return false;
  return room === 0 || Object.values(value).some((inner) => valueNestsTooDeep(inner, room - 1));
}
