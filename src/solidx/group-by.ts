/** `Map.groupBy`, which Node 20 lacks. */
export function groupBy<Item, Key>(items: Iterable<Item>, keyOf: (item: Item) => Key): Map<Key, Item[]> {
  const groups = new Map<Key, Item[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.get(key)?.push(item)) groups.set(key, [item]);
  }
  return groups;
}

/** Hands out the items of each key once each, in their order. */
export function claimer<Item, Key>(
  items: Item[],
  keyOf: (item: Item) => Key,
): (key: Key) => Item | undefined {
  const unclaimed = groupBy(items.toReversed(), keyOf);
  return (key) => unclaimed.get(key)?.pop();
}
