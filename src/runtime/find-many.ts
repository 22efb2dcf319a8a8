const PROBE = 4;
const STRIDE = 5;
/** Wherever a text of this length lies, a probe falls wholly inside it. */
const SHORTEST_INDEXED = PROBE + STRIDE - 1;
const SLOTS = 16_381;

/** Gives the places in `wanted` of those that a text holds, in order. It takes one pass, however many they are. */
export function finderOf(wanted: readonly string[]): (text: string) => number[] {
  const bySlot = new Array<{ place: number; offset: number }[] | undefined>(SLOTS);
  const short: number[] = [];
  for (const [place, each] of wanted.entries()) {
    if (each.length < SHORTEST_INDEXED) {
      short.push(place);
      continue;
    }
    for (let offset = 0; offset < STRIDE; offset++) {
      const slot = slotAt(each, offset);
      bySlot[slot] ??= [];
      bySlot[slot].push({ place, offset });
    }
  }

  return (text) => {
    const found = short.filter((place) => text.includes(wanted[place] as string));
    for (let at = 0; at + PROBE <= text.length; at += STRIDE) {
      const candidates = bySlot[slotAt(text, at)];
      if (!candidates) continue;
      for (const { place, offset } of candidates) {
        if (text.startsWith(wanted[place] as string, at - offset) && !found.includes(place))
          found.push(place);
      }
    }
    return found.sort((a, b) => a - b);
  };
}

function slotAt(text: string, at: number): number {
  let probe = 0;
  for (let index = at; index < at + PROBE; index++) probe = (probe << 7) | (text.charCodeAt(index) & 0x7f);
  return probe % SLOTS;
}
