import type { CheckDefinition } from '../../../core/checks/check-definition.ts';
import type { StackCheck } from '../../../core/checks/stack.ts';
import { InspectionError } from '../../inspection/inspector.ts';
import type { Grade, Grader, Verdict } from '../grader.ts';
import { gradeCommand } from './command.ts';
import { gradeDetect } from './detect.ts';
import { gradeFiles } from './files.ts';
import { gradeFindings } from './findings.ts';
import { gradeFix } from './fix.ts';
import { gradeInduction, gradeProposals } from './induction.ts';
import { gradeMutation } from './mutation.ts';
import { gradePattern } from './pattern.ts';
import { gradePlanning } from './planning.ts';
import { gradeReward } from './reward.ts';
import { gradeTests } from './tests.ts';

/** The others are graded on the submission's own stack, in `../stack/`. */
export type SandboxCheck = Exclude<CheckDefinition, StackCheck>;
type Kind = SandboxCheck['kind'];

const kinds: { [Name in Kind]: Grade<Name> } = {
  command: gradeCommand,
  tests: gradeTests,
  reward: gradeReward,
  files: gradeFiles,
  pattern: gradePattern,
  mutation: gradeMutation,
  fix: gradeFix,
  findings: gradeFindings,
  planning: gradePlanning,
  detect: gradeDetect,
  induction: gradeInduction,
  proposals: gradeProposals,
};

export async function grade(check: SandboxCheck, grader: Grader): Promise<Verdict> {
  try {
    return await (kinds[check.kind] as Grade<Kind>)(check, grader);
  } catch (error) {
    if (error instanceof InspectionError) return { status: 'FAIL', detail: error.message };
    throw error;
  }
}
