import type { CheckDefinition } from '../../../core/check-definition.ts';
import type { Grade, Grader, Verdict } from '../grader.ts';
import { gradeCommand } from './command.ts';
import { gradeReward } from './reward.ts';
import { gradeTests } from './tests.ts';

type Kind = CheckDefinition['kind'];

const kinds: { [Name in Kind]: Grade<Name> } = { command: gradeCommand, tests: gradeTests, reward: gradeReward };

export function grade(check: CheckDefinition, grader: Grader): Promise<Verdict> {
  return (kinds[check.kind] as Grade<Kind>)(check, grader);
}
