import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { type ReactNode, useEffect, useState } from 'react';
import { formatGrid, formatPower } from '../../core/render/experiment-words.ts';
import { Facts } from '../components/facts.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Sentences, Warnings } from '../report/blocks.tsx';
import { api } from '../service/session.ts';
import { type Draft, isComplete, specOf } from './draft.ts';

const typingMs = 400;

/** The service's dry run of a draft, whenever typing stops. `moot` is a warning that does not apply. */
export function DraftPreview({ draft, moot }: { draft: Draft; moot?: string }): ReactNode {
  const [settled, setSettled] = useState(draft);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(draft), typingMs);
    return () => clearTimeout(timer);
  }, [draft]);
  const preview = useQuery({
    queryKey: ['preview', settled],
    queryFn: async () => api().experiments.preview(specOf(settled)),
    enabled: isComplete(settled),
    placeholderData: keepPreviousData,
  });
  if (!isComplete(settled))
    return (
      <p className="muted">
        Choose arms and tasks, to see how many runs it takes and how small a difference it could detect.
      </p>
    );
  return (
    <Loaded query={preview}>
      {(shown) => (
        <>
          <strong>{formatGrid(shown.design)}</strong>
          <Facts
            facts={[
              ['Arms', <Sentences key="arms" items={shown.design.arms.map(({ name }) => name)} />],
              ['At once', shown.design.concurrency],
              ['Sandbox', shown.backends.join(', ')],
            ]}
          />
          {formatPower(shown) && <p>{formatPower(shown)}</p>}
          <Warnings warnings={shown.warnings.filter((warning) => warning !== moot)} />
        </>
      )}
    </Loaded>
  );
}
