import { useMutation, useQuery } from '@tanstack/react-query';
import { RotateCw } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Preflight, PreflightCheck } from '../../core/preflight.ts';
import { useAddress } from '../address.ts';
import { Badge } from '../components/badge.tsx';
import { Button } from '../components/button.tsx';
import { Failure } from '../components/failure.tsx';
import { Fields, SelectField, TextField } from '../components/fields.tsx';
import { Form } from '../components/form.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Notice } from '../components/notice.tsx';
import { Page, Panel } from '../components/page.tsx';
import { type Column, Table } from '../components/table.tsx';
import { agentNames } from '../experiments/draft-fields.tsx';
import { useValues } from '../form-values.ts';
import { useModelNames, useTaskNames } from '../service/choices.ts';
import { api } from '../service/session.ts';
import { ServiceFacts } from './service-facts.tsx';

const tones = { ok: 'good', degraded: 'warn', fatal: 'bad' } as const;

const columns: Column<PreflightCheck>[] = [
  { title: 'Part', cell: ({ name }) => name },
  { title: 'Status', cell: ({ status }) => <Badge tone={tones[status]}>{status}</Badge> },
  {
    title: 'Finding',
    kind: 'text',
    cell: ({ detail, remedy }) => (
      <>
        {detail}
        {remedy && <p className="muted">To mend it: {remedy}</p>}
      </>
    ),
  },
];

export function PreflightPage(): ReactNode {
  const checks = useQuery({ queryKey: ['preflight'], queryFn: () => api().preflight(), refetchOnWindowFocus: false });
  return (
    <Page
      title="Preflight"
      badges={checks.data && <VerdictBadge preflight={checks.data} />}
      summary="Whether runs can work here, and how to mend what cannot."
      actions={
        <Button icon={RotateCw} busy={checks.isFetching} onClick={() => checks.refetch()}>
          Check again
        </Button>
      }
    >
      <Loaded query={checks}>
        {(preflight) => <Table label="Checks" columns={columns} rows={preflight.checks} />}
      </Loaded>
      <Trial />
      <ServiceFacts />
    </Page>
  );
}

function VerdictBadge({ preflight: { verdict } }: { preflight: Preflight }): ReactNode {
  return <Badge tone={verdict === 'runnable' ? 'good' : 'bad'}>{verdict}</Badge>;
}

/** The address only fills the fields, since trying a model costs money. */
function Trial(): ReactNode {
  const address = useAddress();
  const { model = '', agent = '', task = '' } = address.params;
  const [values, bind] = useValues({ model, agent, task });
  const trial = useMutation({
    mutationFn: () => api().preflight(Object.fromEntries(Object.entries(values).filter(([, value]) => value.trim()))),
  });
  const submit = (): void => {
    address.set(values);
    trial.mutate();
  };
  const tasks = useTaskNames();
  return (
    <Panel title="Try a set-up" actions={trial.data && <VerdictBadge preflight={trial.data} />}>
      <Form className="stack tight" onSubmit={submit}>
        <Fields>
          <TextField
            label="Model"
            hint="Takes a few paid calls, one of them with a long prompt."
            placeholder="provider/model"
            suggestions={useModelNames()}
            {...bind('model')}
          />
          <TextField
            label="Agent"
            hint="It is installed, if it is not yet."
            suggestions={agentNames}
            {...bind('agent')}
          />
          <SelectField
            label="Task"
            hint="Which the sandbox must suit."
            options={[['', 'None'], ...tasks]}
            {...bind('task')}
          />
        </Fields>
        <div>
          <Button kind="primary" type="submit" busy={trial.isPending}>
            Try it
          </Button>
        </div>
      </Form>
      {trial.isPending && (
        <Notice role="status">Trying it. A local model may take minutes to read the long prompt.</Notice>
      )}
      <Failure error={trial.error} />
      {trial.data && <Table label="Checks of the set-up" columns={columns} rows={trial.data.checks} />}
    </Panel>
  );
}
