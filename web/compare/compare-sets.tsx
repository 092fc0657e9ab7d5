import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { namedMetrics } from '../../core/analysis/metrics.ts';
import { alternativeSchema, testNameSchema } from '../../core/analysis/options.ts';
import type { ComparisonRequest } from '../../core/comparison/request.ts';
import { runSetOf, setForms } from '../../core/comparison/run-set-text.ts';
import { type Address, addressOf } from '../address.ts';
import { Button } from '../components/button.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { CheckField, Fields, SelectField, TextField } from '../components/fields.tsx';
import { Form } from '../components/form.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Panel } from '../components/page.tsx';
import { levelOptions } from '../experiments/reading-fields.tsx';
import { listIn, numberIn } from '../form-values.ts';
import { Evidence } from '../report/evidence.tsx';
import { Flipped } from '../report/flipped.tsx';
import { Verdict } from '../report/verdict.tsx';
import { useNewestExperiments, useTaskNames } from '../service/choices.ts';
import { api } from '../service/session.ts';
import { useAddressForm } from './use-address-form.ts';

/** A refusal names each of these by its flag, and so their labels follow the flags. */
const allowances = {
  sharedTasks: ['Shared tasks', 'Leave out the tasks that only one set has.'],
  allowMissing: ['Allow missing', 'Go on without runs that cannot be pooled.'],
  allowPartial: ['Allow partial', 'Score partial runs by the checks that ran.'],
  allowInvalid: ['Allow invalid', 'Score forks and steered runs too.'],
  bootstrap: ['Bootstrap', 'Add a percentile interval.'],
} as const satisfies Partial<Record<keyof ComparisonRequest, readonly string[]>>;

function requestOf(params: Address['params']): ComparisonRequest {
  const { baseline = '', candidate = '', vary, task, metric, level, margin, alternative, decideBy } = params;
  return {
    baseline: runSetOf(baseline),
    candidate: runSetOf(candidate),
    vary: listIn(vary),
    tasks: task ? [task] : undefined,
    metric,
    level: numberIn(level),
    margin: numberIn(margin),
    ...({ alternative, decideBy } as Pick<ComparisonRequest, 'alternative' | 'decideBy'>),
    ...Object.fromEntries(Object.keys(allowances).flatMap((name) => (params[name] ? [[name, true]] : []))),
  };
}

export function CompareSets(): ReactNode {
  const { params, bind, submit } = useAddressForm();
  const isAsked = Boolean(params.baseline && params.candidate);
  const report = useQuery({
    queryKey: ['comparison', params],
    queryFn: async () => api().comparisons.runs(requestOf(params)),
    enabled: isAsked,
  });
  const arms = useNewestExperiments().flatMap(({ id, design }) => design.arms.map(({ name }) => `${id}/${name}`));
  const tasks = useTaskNames();
  return (
    <>
      <Form onSubmit={() => submit() || report.refetch()}>
        <Panel title="Which runs">
          <div className="columns">
            <TextField label="Baseline" hint={setForms} suggestions={arms} required {...bind('baseline')} />
            <TextField label="Candidate" hint="Likewise." suggestions={arms} required {...bind('candidate')} />
          </div>
          <Fields>
            <TextField
              label="Vary"
              hint="What may differ, with commas."
              suggestions={['model', 'agent', 'harness', 'systemPrompt', 'budget']}
              {...bind('vary')}
            />
            <SelectField label="Task" options={[['', 'Any'], ...tasks]} {...bind('task')} />
            <TextField label="Metric" placeholder="score" suggestions={namedMetrics} {...bind('metric')} />
            <TextField label="Margin" type="number" min={0} step="any" placeholder="None" {...bind('margin')} />
            <SelectField label="Level" options={[['', 'Default'], ...levelOptions]} {...bind('level')} />
            <SelectField
              label="Test"
              options={[['', 'Default'], ...alternativeSchema.options]}
              {...bind('alternative')}
            />
            <SelectField
              label="Decide by"
              options={[['', 'Default'], ...testNameSchema.options]}
              {...bind('decideBy')}
            />
          </Fields>
          <Fields>
            {Object.entries(allowances).map(([name, [label, hint]]) => (
              <CheckField
                key={name}
                label={label}
                hint={hint}
                value={bind(name).value !== ''}
                onChange={(isOn) => bind(name).onChange(isOn ? 'yes' : '')}
              />
            ))}
          </Fields>
          <div>
            <Button kind="primary" type="submit" busy={report.isFetching}>
              Compare the runs
            </Button>
          </div>
        </Panel>
      </Form>
      {isAsked ? (
        <Loaded query={report}>
          {(loaded) => (
            <>
              <Verdict report={loaded} />
              <Flipped report={loaded} taskCell={(task) => <Link href={addressOf(['runs'], { task })}>{task}</Link>} />
              <Evidence report={loaded} />
            </>
          )}
        </Loaded>
      ) : (
        <EmptyState title="Name two sets of runs">
          They get the verdict that an experiment would give. Sets that differ in more than you name under Vary are
          refused. The leaderboard has a link to here for each set-up.
        </EmptyState>
      )}
    </>
  );
}
