import { ListChecks, RotateCcw, Square, StepForward } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Run } from '../../core/run.ts';
import { addressOf } from '../address.ts';
import { Button, LinkButton, PauseButton } from '../components/button.tsx';
import { FailureDialog, FormDialog } from '../components/dialog.tsx';
import { SelectField } from '../components/fields.tsx';
import { useTasks } from '../service/choices.ts';
import { api } from '../service/session.ts';
import { useControl, useNewRun } from './requests.ts';

export function Controls({ run }: { run: Run }): ReactNode {
  return run.endedAt ? <EndedControls run={run} /> : <LiveControls run={run} />;
}

function LiveControls({ run: { id, state, pauseAfterTask } }: { run: Run }): ReactNode {
  const [control, cancel] = [useControl(id), useControl(id)];
  const [isAsking, setAsking] = useState(false);
  const isPaused = state === 'paused';
  return (
    <>
      <PauseButton isPaused={isPaused} busy={control.isPending} send={(action) => control.mutate({ action })} />
      {!isPaused && (
        <Button
          icon={StepForward}
          busy={control.isPending}
          onClick={() =>
            control.mutate(pauseAfterTask ? { action: 'resume' } : { action: 'pause', body: { afterTask: true } })
          }
        >
          {pauseAfterTask ? 'Keep going' : 'Pause after task'}
        </Button>
      )}
      <Button kind="danger" icon={Square} busy={cancel.isSuccess} onClick={() => setAsking(true)}>
        {cancel.isSuccess ? 'Cancelling' : 'Cancel'}
      </Button>
      {isAsking && !cancel.isSuccess && (
        <FormDialog
          title="Cancel this run?"
          action="Cancel the run"
          kind="danger"
          request={cancel}
          onSubmit={() => cancel.mutate({ action: 'cancel' })}
          onClose={() => setAsking(false)}
        >
          <p>It ends the call in flight, and is not graded. Its turns are kept.</p>
        </FormDialog>
      )}
      <FailureDialog title={`The run did not ${control.variables?.action}`} request={control} />
    </>
  );
}

function EndedControls({ run }: { run: Run }): ReactNode {
  const [isAsking, setAsking] = useState(false);
  return (
    <>
      <Button icon={ListChecks} onClick={() => setAsking(true)}>
        Regrade
      </Button>
      <LinkButton icon={RotateCcw} href={addressOf(['runs', 'new'], { from: run.id })}>
        Run again
      </LinkButton>
      {isAsking && <RegradeDialog run={run} onClose={() => setAsking(false)} />}
    </>
  );
}

function RegradeDialog({ run, onClose }: { run: Run; onClose(): void }): ReactNode {
  const [task, setTask] = useState(run.task.digest);
  const regrade = useNewRun(() => api().regrade(run.id, { task }));
  const newer =
    useTasks().data?.filter(({ name, digest }) => name === run.task.name && digest !== run.task.digest) ?? [];
  return (
    <FormDialog
      title="Grade this work again"
      action="Regrade"
      request={regrade}
      onSubmit={() => regrade.mutate(null)}
      onClose={onClose}
    >
      <SelectField
        label="With the checks of"
        hint="It makes a new run, which asks no model."
        options={[
          [run.task.digest, 'The task as this run had it'],
          ...newer.map(({ digest }) => [digest, 'Its newest version'] as const),
        ]}
        value={task}
        onChange={setTask}
      />
    </FormDialog>
  );
}
