import type { CheckDefinition } from '../../../core/checks/check-definition.ts';
import { type StackCheck, usesStack } from '../../../core/checks/stack.ts';
import { InputError } from '../../../core/errors.ts';
import { InspectionError } from '../../inspection/inspector.ts';
import type { Grade, Grader, Verdict } from '../grader.ts';
import { gradeCommand } from './command.ts';
import { gradeFiles } from './files.ts';
import { gradeMutation } from './mutation.ts';
import { gradePattern } from './pattern.ts';
import { gradeReward } from './reward.ts';
import { gradeTests } from './tests.ts';

type Kind = CheckDefinition['kind'];

const kinds: { [Name in Exclude<Kind, StackCheck['kind']>]: Grade<Name> } = {
  command: gradeCommand,
  tests: gradeTests,
  reward: gradeReward,
  files: gradeFiles,
  pattern: gradePattern,
  mutation: gradeMutation,
};

export async function grade(check: CheckDefinition, grader: Grader): Promise<Verdict> {
  if (usesStack(check)) throw new InputError(`a ${check.kind} check cannot be graded yet`);
  try {
    return await (kinds[check.kind] as Grade<Kind>)(check, grader);
  } catch (error) {
    if (error instanceof InspectionError) return { status: 'FAIL', detail: error.message };
    throw error;
  }
}
