const batchContentBytes = 16 * 1024 * 1024;
/** Linux allows a command at least 128 KiB of arguments and environment. */
const batchArgumentBytes = 96 * 1024;
const bytesPerArgument = 16;

/** Splits items, in order, so that each batch's paths fit one command line and its content takes little memory. */
export function batchesOf<Item extends { path: string; size?: number }>(items: Iterable<Item>): Item[][] {
  const batches: Item[][] = [];
  let content = Number.POSITIVE_INFINITY;
  let argumentBytes = 0;
  for (const item of items) {
    const { path, size = 0 } = item;
    if (content + size > batchContentBytes || argumentBytes > batchArgumentBytes) {
      batches.push([]);
      content = argumentBytes = 0;
    }
    batches.at(-1)?.push(item);
    content += size;
    argumentBytes += path.length + bytesPerArgument;
  }
  return batches;
}

export function pathBatchesOf(paths: readonly string[]): string[][] {
  return batchesOf(paths.map((path) => ({ path }))).map((batch) => batch.map(({ path }) => path));
}
