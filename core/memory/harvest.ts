import { z } from 'zod';
import type { Message, ToolDefinition } from '../conversation.ts';
import { singleLine } from '../render/controls.ts';
import { fold } from './mentions.ts';
import { type DecisionRecord, recordSchema } from './records.ts';

export const harvestFile = 'harvest.json';

const mostProposals = 20;
/** A shorter quotation could be found in any run. */
const shortestEvidence = 16;

const proposalSchema = z.object({
  kind: z.enum(['ruled-out', 'limit', 'warn']),
  text: z.string().min(1).max(500).describe('For ruled-out: the option, a bar, and the reason'),
  evidence: z.string().describe('Words of the run that show it, quoted exactly'),
});

export const harvestTool: ToolDefinition = {
  name: 'propose_records',
  description: 'Give the decisions that are worth recording. There may be none.',
  inputSchema: z.toJSONSchema(z.object({ records: z.array(proposalSchema).max(mostProposals) })),
};

export const harvestInstruction = [
  'Below is the record of a run in which a coding agent did a task. Find the decisions that whoever changes this code next should know of:',
  'an option that was ruled out, and why; a limit that must hold; or a warning. Propose only what the run shows, and quote the words that show it.',
  `Answer with one call of ${harvestTool.name}.`,
].join(' ');

export function harvestPrompt(instruction: string, account: string): Message[] {
  return [{ role: 'user', text: `${instruction}\n\n<run>\n${account}\n</run>` }];
}

export const harvestSchema = z.object({
  accepted: z.array(recordSchema),
  rejected: z.array(z.object({ proposal: z.unknown(), reason: z.string() })),
});
export type Harvest = z.infer<typeof harvestSchema>;

/** Accepts each proposal whose evidence is in the run's `account`. It then applies to the paths that the run changed. */
export function verify(proposals: readonly unknown[], account: string, paths: string[]): Harvest {
  const harvest: Harvest = { accepted: [], rejected: [] };
  const [said, seen] = [wordsOf(account), new Set<string>()];
  for (const [index, proposal] of proposals.entries()) {
    const { data } = proposalSchema.safeParse(proposal);
    const evidence = wordsOf(data?.evidence ?? '');
    const flaws: [applies: unknown, reason: string][] = [
      [index >= mostProposals, `it is past the first ${mostProposals}`],
      [!data, 'it is not of the form that was asked for'],
      [evidence.length < shortestEvidence, `its evidence has under ${shortestEvidence} characters`],
      [!said.includes(evidence), 'its evidence is not in the run'],
      [data && seen.has(fold(data.text)), 'it repeats another'],
    ];
    const reason = flaws.find(([applies]) => applies)?.[1];
    if (reason || !data) harvest.rejected.push({ proposal, reason: reason ?? '' });
    else {
      seen.add(fold(data.text));
      harvest.accepted.push(recordOf(data, paths));
    }
  }
  return harvest;
}

/** The labels of an account are Proctor's words, and so no evidence. A call's text is quoted with or without its escapes. */
function wordsOf(text: string): string {
  const unlabelled = text.replace(
    /\[turn \d+ [^\]\n]{1,80}\]( \{"\w+":")?|\[\d+ characters omitted\]|^\[to the agent\].*/gm,
    ' ',
  );
  return fold(unlabelled.replace(/\\+[nrt]/g, ' ').replaceAll('\\', ''));
}

/** A model reconstructed it, so its warning is a claim. */
function recordOf({ kind, text }: z.infer<typeof proposalSchema>, paths: string[]): DecisionRecord {
  const ifKind = (wanted: typeof kind): string[] => (kind === wanted ? [singleLine(text)] : []);
  const lines = { ruledOut: ifKind('ruled-out'), limits: ifKind('limit'), warnings: ifKind('warn') };
  return { id: null, title: 'From earlier work', paths, ...lines, isAuthored: false, supersedes: [], expires: null };
}
