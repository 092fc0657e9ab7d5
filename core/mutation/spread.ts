/** The items in an order of which any beginning covers the whole list evenly: the middle, the quarters, and so on. */
export function spread<Item>(items: readonly Item[]): Item[] {
  const order: Item[] = [];
  const ranges: [number, number][] = [[0, items.length]];
  for (const [from, to] of ranges) {
    if (from === to) continue;
    const middle = (from + to) >> 1;
    order.push(items[middle] as Item);
    ranges.push([from, middle], [middle + 1, to]);
  }
  return order;
}

/** The first of each list, then the second of each, and so on. */
export function inTurns<Item>(lists: readonly (readonly Item[])[]): Item[] {
  const rounds = Math.max(0, ...lists.map((list) => list.length));
  return Array.from({ length: rounds }, (_, round) => lists.flatMap((list) => list.slice(round, round + 1))).flat();
}
