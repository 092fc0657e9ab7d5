import { type ReactNode, useState } from 'react';
import type { Run } from '../../../core/run.ts';
import { FormDialog } from '../../components/dialog.tsx';
import { TextArea, TextField } from '../../components/fields.tsx';
import { useModelNames } from '../../service/choices.ts';
import { api } from '../../service/session.ts';
import { useNewRun } from '../requests.ts';

export function ForkDialog({ run, turn, onClose }: { run: Run; turn: number; onClose(): void }): ReactNode {
  const [message, setMessage] = useState('');
  const [model, setModel] = useState('');
  const fork = useNewRun(() =>
    api().fork(run.id, { turn, message: message.trim() || undefined, model: model.trim() || undefined }),
  );
  return (
    <FormDialog
      title={`Fork after turn ${turn}`}
      action="Fork"
      request={fork}
      onSubmit={() => fork.mutate(null)}
      onClose={onClose}
    >
      <p className="muted">A new run goes on from the conversation and the files as they were then.</p>
      <TextArea label="Message" hint="The agent reads it before its next turn." value={message} onChange={setMessage} />
      <TextField
        label="Model"
        placeholder={run.spec.model}
        suggestions={useModelNames()}
        value={model}
        onChange={setModel}
      />
    </FormDialog>
  );
}
