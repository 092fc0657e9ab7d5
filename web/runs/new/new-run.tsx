import './new-run.css';
import { useQuery } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { cliNames } from '../../../core/agents/clis.ts';
import { attackNames } from '../../../core/attacks.ts';
import type { Unit } from '../../../core/budget.ts';
import type { Task } from '../../../core/tasks/task.ts';
import { useAddress } from '../../address.ts';
import { Button } from '../../components/button.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { Failure } from '../../components/failure.tsx';
import { Fields, SelectField } from '../../components/fields.tsx';
import { Form } from '../../components/form.tsx';
import { Loaded } from '../../components/loaded.tsx';
import { Notice } from '../../components/notice.tsx';
import { Page, Panel } from '../../components/page.tsx';
import { useModelNames, useTasks } from '../../service/choices.ts';
import { api } from '../../service/session.ts';
import { Json } from '../../text/json.tsx';
import { useNewRun } from '../requests.ts';
import { draftOf, specOf } from './draft.ts';
import { OptionField } from './option-field.tsx';
import { type Draft, groups, type Option } from './options.ts';
import { TaskSummary } from './task-summary.tsx';

interface Start {
  task?: Task;
  draft: Draft;
}

/** A run shows its task's budget under its own. Repeating that in the spec would make it another set-up. */
async function startFrom(id: string): Promise<Start> {
  const { spec, ...run } = await api().run(id);
  const task = await api().task(run.task.digest);
  const budget = Object.fromEntries(
    Object.entries(spec.budget).filter(([unit, limit]) => task.budget[unit as Unit] !== limit),
  );
  return { task, draft: draftOf({ ...spec, budget }) };
}

export function NewRun(): ReactNode {
  const { from } = useAddress().params;
  const tasks = useTasks();
  const start = useQuery<Start>({
    queryKey: ['new-run', from],
    queryFn: () => (from ? startFrom(from) : { draft: {} }),
  });
  return (
    <Page title="New run" parent={{ title: 'Runs', href: '/runs' }}>
      <Loaded query={tasks}>
        {([first, ...others]) =>
          first ? (
            <Loaded query={start}>{(data) => <RunForm key={from} tasks={[first, ...others]} start={data} />}</Loaded>
          ) : (
            <EmptyState title="No task is stored yet" command="proctor tasks add fixtures/tasks/*">
              A task is a folder with an instruction and checks. Store your own, or the bundled ones:
            </EmptyState>
          )
        }
      </Loaded>
    </Page>
  );
}

function agentsFor({ hasSolution, cheats }: Task): string[] {
  const scripts = [...(hasSolution ? ['solution'] : []), 'nothing', 'prediction'];
  const adversaries = [...cheats.map((name) => `cheat:${name}`), ...attackNames.map((name) => `attack:${name}`)];
  return ['reference', ...cliNames, 'command', 'reviewer', 'sample', ...scripts, ...adversaries];
}

function RunForm({ tasks, start }: { tasks: [Task, ...Task[]]; start: Start }): ReactNode {
  const address = useAddress();
  const chosen = address.params.task ?? start.task?.digest;
  const replaced = start.task && !tasks.some(({ digest }) => digest === start.task?.digest) ? [start.task] : [];
  const found = [...tasks, ...replaced].find(({ name, digest }) => chosen === digest || chosen === name);
  const task = found ?? tasks[0];
  const [draft, setDraft] = useState(start.draft);
  const models = useModelNames();
  const spec = specOf(task.digest, draft);
  const submit = useNewRun(() => api().submit(spec));

  const forTask = (option: Option): Option & { suggestions?: string[] } => {
    const [key, inner] = option.path.split('.');
    const limit = key === 'budget' && task.budget[inner as Unit];
    if (limit) return { ...option, unset: `the task's ${limit}` };
    if (option.path === 'agent') return { ...option, choices: agentsFor(task) };
    if (option.path === 'judge')
      return { ...option, unset: (draft.agent || 'reference') === 'reference' ? 'on' : 'off' };
    return (inner ?? key) === 'model' ? { ...option, suggestions: models } : option;
  };
  return (
    <Form className="new-run" onSubmit={() => submit.mutate(null)} onChange={submit.error ? submit.reset : undefined}>
      <div className="stack">
        <Panel title="Task">
          {chosen && !found && <Notice tone="warn">{`No stored task is named "${chosen}". Choose another.`}</Notice>}
          <SelectField
            label="Stored task"
            options={[
              ...replaced.map(({ name, digest }) => [digest, `${name}, as that run had it`] as const),
              ...tasks.map(({ name, digest }) => [digest, name] as const),
            ]}
            value={task.digest}
            onChange={(digest) => address.set({ task: tasks.find((each) => each.digest === digest)?.name })}
          />
        </Panel>
        <TaskSummary task={task} />
      </div>
      <div className="stack">
        {Object.entries(groups).map(([title, options]) => {
          const offered = options.filter(({ when }) => when?.(draft) ?? true);
          return (
            offered.length > 0 && (
              <Panel key={title} title={title}>
                <Fields>
                  {offered.map(forTask).map((option) => (
                    <OptionField
                      key={option.path}
                      option={option}
                      value={draft[option.path]}
                      onChange={(value) => setDraft({ ...draft, [option.path]: value })}
                    />
                  ))}
                </Fields>
              </Panel>
            )
          );
        })}
        <div className="panel">
          <Disclosure asRow summary={<strong>The same as a spec file</strong>}>
            <Json text={JSON.stringify({ ...spec, task: task.name })} />
          </Disclosure>
        </div>
        <footer className="stack tight">
          <Failure error={submit.error} />
          <Button kind="primary" icon={Play} type="submit" busy={submit.isPending}>
            {submit.isPending ? 'Starting' : 'Start the run'}
          </Button>
        </footer>
      </div>
    </Form>
  );
}
