import { quote } from '../parse.ts';
import { studyOf } from '../studies/studies.ts';
import type { Design } from './design.ts';
import { refuse } from './templates.ts';

export function checkRounds({ arms, trainer, study, earlyStopping, chains }: Design): void {
  const rewarded = arms.find(({ spec }) => spec.reward);
  if (rewarded && !(study && studyOf(study).groupOf))
    refuse(`arm ${quote(rewarded.name)}`, 'only a support study gives rewards; set study.kind, or leave "reward" out');
  if (trainer && !rewarded) refuse('trainer', 'no arm has a "reward" to train with');
  if (!arms.some(({ rounds }) => rounds)) return;
  if (earlyStopping) refuse('earlyStopping', 'it looks at whole tasks, and rounds take all tasks together');
  if (chains) refuse('chains', 'they cannot go with rounds');
}
