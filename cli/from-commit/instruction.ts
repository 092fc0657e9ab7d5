import type { Client } from '../../api/client.ts';
import { messageOf } from '../../core/errors.ts';
import { withoutTrailers } from '../../core/from-commit/commit-message.ts';
import type { WrittenInstruction } from '../../core/from-commit/instruction.ts';
import type { SplitCommit } from '../../core/from-commit/split-commit.ts';
import type { Repository } from '../repository.ts';
import { type Commit, diffOf } from './commits.ts';

export interface Instruction extends Partial<Omit<WrittenInstruction, 'text'>> {
  text: string;
  source: 'file' | 'message' | 'model';
  /** Why the message stands in for a model's text. */
  error?: string;
}

interface Fix {
  repository: Repository;
  commit: Commit;
  split: SplitCommit;
  failToPass: string[];
}

export function fromMessage({ message }: Commit, failToPass: readonly string[]): Instruction {
  const tests = ['Change the code so that it does what these tests describe:', ...failToPass].join('\n- ');
  return { text: withoutTrailers(message) || tests, source: 'message' };
}

/** It never throws, since the task has taken several runs to make and is sound without it. */
export async function fromModel(client: Client, model: string, fix: Fix): Promise<Instruction> {
  const { repository, commit, split, failToPass } = fix;
  const fallback = fromMessage(commit, failToPass);
  try {
    const { text, ...call } = await client.writeInstruction({
      model,
      message: fallback.text,
      sourceDiff: await diffOf(repository, commit, split.source),
      testDiff: await diffOf(repository, commit, split.hidden),
      failToPass: failToPass.slice(0, 500),
    });
    if (text === null) return { ...fallback, ...call, error: "the model's reply was empty or cut off" };
    return { text, source: 'model', ...call };
  } catch (error) {
    return { ...fallback, error: messageOf(error) };
  }
}
