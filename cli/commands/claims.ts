import type { Command } from 'commander';

const verbs = [
  ['submit', 'in review', 'put claims in review'],
  ['approve', 'approved', 'approve claims for the data as it is now; exit 1 if one is not borne out'],
  ['reject', 'rejected', 'reject claims'],
  ['withdraw', 'draft', 'make claims drafts again'],
] as const;

export function define(claims: Command): void {
  const onFile = (name: string, description: string): Command =>
    claims.command(name).description(description).argument('<file>', 'a claims file in YAML or JSON');

  onFile('check', 'evaluate each claim; exit 1 if an approval has lapsed, or one in review is not borne out').action(
    async (file: string) => (await import('../claims/publish.ts')).check(file),
  );

  onFile('render', 'write the approved claims as one HTML page, and exit as check does')
    .option('--out <page>', "where to write it (default: the file's name, with .html or .review.html)")
    .option('--review', 'also show the claims that are not approved, apart from the results')
    .action(async (file: string, flags: { out?: string; review?: boolean }) =>
      (await import('../claims/publish.ts')).render(file, flags),
    );

  for (const [verb, status, description] of verbs)
    onFile(verb, description)
      .argument('<claim...>', 'their keys in the file')
      .option('--note <text>', 'why; it is kept in the file, and is not published', (text) => text.trim())
      .action(async (file: string, ids: string[], flags: { note?: string }) => {
        const { approve, setStatus } = await import('../claims/set-status.ts');
        await (status === 'approved' ? approve(file, ids, flags) : setStatus(file, ids, { status, ...flags }));
      });
}
