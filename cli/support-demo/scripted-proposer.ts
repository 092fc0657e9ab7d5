const inputs = [
  '"train": [[[3, 1, 2]], [[5, 5, 8, 1]], [[9, 4, 6]], [[2, 7, 7, 3, 10]]]',
  '"held_out": [[[4, 1, 1]], [[6, 3, 8, 2]], [[11, 0, 5]]]',
].join(', ');

/** In rising difficulty. The last raises an error on one of its inputs, and so is no valid task. */
const rules = [
  ['list[int]', 'sorted(xs)'],
  ['int', 'max(xs) - min(xs)'],
  ['list[int]', '[x * i for i, x in enumerate(xs)]'],
  ['list[bool]', '[a < b for a, b in zip(xs, xs[1:])]'],
  ['int', 'sum(x ^ len(xs) for x in xs) % 7'],
  ['list[int]', '[60 // x for x in xs]'],
];

/** What a proposer might answer, written out. */
export const proposals: string[] = rules.map(([returns, rule]) =>
  inCodeBlock(
    `def solve(xs):\n    return ${rule}\n\n\ndef task():\n    return {"arguments": {"xs": "list[int]"}, "returns": "${returns}", ${inputs}}\n`,
  ),
);

export function inCodeBlock(code: string): string {
  return `\`\`\`python\n${code}\`\`\``;
}
