import type { ReactNode } from 'react';
import type { Task } from '../../../core/tasks/task.ts';
import { Disclosure } from '../../components/disclosure.tsx';
import { type Fact, Facts } from '../../components/facts.tsx';
import { Panel } from '../../components/page.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { units } from '../budget-meters.tsx';
import { DeclaredChecks } from '../checks/declared-checks.tsx';

export function TaskSummary({ task: { instruction, checks, budget } }: { task: Task }): ReactNode {
  const limits = units.flatMap(([unit, label, figure]): Fact[] =>
    budget[unit] ? [[label, figure(budget[unit])]] : [],
  );
  return (
    <>
      <DeclaredChecks title="Its checks" checks={checks} />
      <Panel title="Its default budget">
        {limits.length > 0 ? <Facts facts={limits} /> : <p className="muted">It sets none.</p>}
      </Panel>
      <div className="panel">
        <Disclosure asRow summary={<strong>Its instruction</strong>}>
          <Markdown text={instruction} />
        </Disclosure>
      </div>
    </>
  );
}
