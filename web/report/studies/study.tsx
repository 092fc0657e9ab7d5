import type { ReactNode } from 'react';
import type { StudyFindings } from '../../../core/studies/studies.ts';
import { Fixes } from './fixes.tsx';
import { Memory } from './memory.tsx';
import { Parity } from './parity.tsx';
import { Support } from './support.tsx';

type Views = {
  [Kind in StudyFindings['kind']]: (props: { findings: Extract<StudyFindings, { kind: Kind }> }) => ReactNode;
};

const views: Views = { parity: Parity, fixes: Fixes, memory: Memory, support: Support };

export function Study({ findings }: { findings: StudyFindings }): ReactNode {
  const View = views[findings.kind] as (props: { findings: StudyFindings }) => ReactNode;
  return <View findings={findings} />;
}
