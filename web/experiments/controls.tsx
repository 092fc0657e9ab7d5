import { CopyPlus, RotateCw, Square } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { Experiment } from '../../core/experiments/experiment.ts';
import { Button, PauseButton } from '../components/button.tsx';
import { FailureDialog, FormDialog } from '../components/dialog.tsx';
import { CheckField } from '../components/fields.tsx';
import { api } from '../service/session.ts';
import { ExtendDialog } from './extend-dialog.tsx';
import { useCommand } from './queries.ts';

interface DialogProps {
  experiment: Experiment;
  onClose(): void;
}

const dialogs = { cancel: CancelDialog, retry: RetryDialog, extend: ExtendDialog };

export function Controls({ experiment }: { experiment: Experiment }): ReactNode {
  const { id, state, endedAt, stopReason, ledger, design } = experiment;
  const [open, setOpen] = useState<keyof typeof dialogs | null>(null);
  const isPaused = state === 'paused';
  const verb = isPaused ? 'resume' : 'pause';
  const toggle = useCommand(() => api().experiments.control(id, verb));
  const isSteerable = !endedAt && stopReason !== 'cancelled';
  // The ledger does not show a review of a fix that failed.
  const mayRetry =
    state === 'cancelled' ||
    ledger.errored + ledger.partial + ledger.cancelled > 0 ||
    (endedAt && design.study?.kind === 'fixes');
  const Open = open && dialogs[open];
  return (
    <>
      {isSteerable && <PauseButton isPaused={isPaused} busy={toggle.isPending} send={() => toggle.mutate()} />}
      {mayRetry && (
        <Button icon={RotateCw} onClick={() => setOpen('retry')}>
          Retry
        </Button>
      )}
      <Button icon={CopyPlus} onClick={() => setOpen('extend')}>
        Extend
      </Button>
      {isSteerable && (
        <Button kind="danger" icon={Square} onClick={() => setOpen('cancel')}>
          Cancel
        </Button>
      )}
      {Open && <Open experiment={experiment} onClose={() => setOpen(null)} />}
      <FailureDialog title={`The experiment did not ${verb}`} request={toggle} />
    </>
  );
}

function CancelDialog({ experiment, onClose }: DialogProps): ReactNode {
  const cancel = useCommand(() => api().experiments.control(experiment.id, 'cancel'), onClose);
  return (
    <FormDialog
      title="Cancel this experiment?"
      action="Cancel the experiment"
      kind="danger"
      request={cancel}
      onSubmit={cancel.mutate}
      onClose={onClose}
    >
      <p>Its unfinished runs are cancelled, and it gives no verdict. Retry can take it up again from there.</p>
    </FormDialog>
  );
}

function RetryDialog({ experiment, onClose }: DialogProps): ReactNode {
  const [cancelled, setCancelled] = useState(experiment.state === 'cancelled');
  const [afresh, setAfresh] = useState(false);
  const retry = useCommand(() => api().experiments.retry(experiment.id, { cancelled, afresh }), onClose);
  return (
    <FormDialog title="Retry" action="Run them again" request={retry} onSubmit={retry.mutate} onClose={onClose}>
      <p>Runs that infrastructure ended go on from their last sound turn. A score is never tried again.</p>
      <CheckField label="Also take up what was cancelled" value={cancelled} onChange={setCancelled} />
      <CheckField
        label="Begin each run again"
        hint="That gives it a second chance, which the report warns of."
        value={afresh}
        onChange={setAfresh}
      />
    </FormDialog>
  );
}
