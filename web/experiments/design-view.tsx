import type { ReactNode } from 'react';
import { stringify } from 'yaml';
import type { Design } from '../../core/experiments/design.ts';
import { shortHash } from '../../core/render/figures.ts';
import { Badge } from '../components/badge.tsx';
import { Output } from '../components/output.tsx';
import { Panel } from '../components/page.tsx';
import type { Column } from '../components/table.tsx';
import { LongTable } from '../report/long-table.tsx';

const taskColumns: Column<Design['tasks'][number]>[] = [
  { title: 'Task', kind: 'text', cell: ({ name }) => name },
  { title: 'Digest', cell: ({ digest }) => <code title={digest}>{shortHash(digest)}</code> },
];

/** What was frozen at submission. */
export function DesignView({ design: { arms, tasks, caveats: _, ...settings } }: { design: Design }): ReactNode {
  return (
    <>
      <div className="columns arms">
        {arms.map(({ name, spec, setup, scripted, priced }, index) => (
          <Panel
            key={name}
            title={name}
            actions={
              <>
                {index === 0 && <Badge tone="accent">baseline</Badge>}
                {scripted && <Badge>scripted</Badge>}
                {!priced && <Badge tone="warn">no price</Badge>}
                <code title="Its set-up">{shortHash(setup)}</code>
              </>
            }
          >
            <Output text={stringify(spec)} lines={30} />
          </Panel>
        ))}
      </div>
      <div className="columns">
        <Panel title="Settings">
          <Output text={stringify(settings)} lines={30} />
        </Panel>
        <Panel title="Tasks" flush>
          <LongTable label="Tasks" columns={taskColumns} rows={tasks} />
        </Panel>
      </div>
    </>
  );
}
