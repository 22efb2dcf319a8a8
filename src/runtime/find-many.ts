const PROBE = 4;
const STRIDES = { least: 5, most: 24 };
/** So many of the shortest may each take a search of their own, which lets the pass for the rest take longer strides. */
const SEARCHED_ALONE = 3;
const SLOT_BITS = 15;

/**
 * Gives the places in `wanted` of those that a text holds, in order. It takes one pass, however many they are:
 * it probes the text at such strides that a probe falls wholly inside each, wherever that lies.
 */
export function finderOf(wanted: readonly string[]): (text: string) => number[] {
  const lengths = wanted.map(({ length }) => length).sort((a, b) => a - b);
  const fitting = (lengths[SEARCHED_ALONE] ?? 0) - PROBE + 1;
  const stride = Math.min(Math.max(fitting, STRIDES.least), STRIDES.most);
  /** Each entry is a place times the stride, plus the offset of the probe. */
  const bySlot = new Array<number[] | undefined>(2 ** SLOT_BITS);
  const short: number[] = [];
  for (const [place, each] of wanted.entries()) {
    if (each.length < PROBE + stride - 1) {
      short.push(place);
      continue;
    }
    for (let offset = 0; offset < stride; offset++) {
      const slot = slotAt(each, offset);
      bySlot[slot] ??= [];
      bySlot[slot].push(place * stride + offset);
    }
  }

  return (text) => {
    const found = new Set(short.filter((place) => text.includes(wanted[place] as string)));
    for (let at = 0; at + PROBE <= text.length; at += stride) {
      const entries = bySlot[slotAt(text, at)];
      if (!entries) continue;
      for (const entry of entries) {
        const place = Math.floor(entry / stride);
        if (text.startsWith(wanted[place] as string, at - (entry % stride))) found.add(place);
      }
    }
    return [...found].sort((a, b) => a - b);
  };
}

function slotAt(text: string, at: number): number {
  let probe = 0;
  for (let index = at; index < at + PROBE; index++) probe = (probe << 8) ^ text.charCodeAt(index);
  // Fibonacci hashing.
  return Math.imul(probe, 0x9e3779b1) >>> (32 - SLOT_BITS);
}
