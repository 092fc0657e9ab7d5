import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { sessionIds } from '../../../core/harness/assignment.ts';
import { limits } from '../../../core/limits.ts';
import type { Run } from '../../../core/run.ts';
import { Button } from '../../components/button.tsx';
import { Failure } from '../../components/failure.tsx';
import { SelectField, TextArea } from '../../components/fields.tsx';
import { Form } from '../../components/form.tsx';
import { useControl } from '../requests.ts';

/** Sends the agent a message, which it reads at its next turn. */
export function Composer({ run: { id, plan } }: { run: Run }): ReactNode {
  const [message, setMessage] = useState('');
  const [subtask, setSubtask] = useState('');
  const control = useControl(id);
  const send = (): void => {
    if (control.isPending) return;
    const body = { message, subtask: subtask || undefined };
    control.mutate(
      { action: 'intervene', body },
      { onSuccess: () => setMessage((now) => (now === message ? '' : now)) },
    );
  };
  const sendOnEnter = (event: KeyboardEvent<HTMLTextAreaElement>): void => {
    if (event.key !== 'Enter' || event.shiftKey || event.nativeEvent.isComposing) return;
    event.preventDefault();
    event.currentTarget.form?.requestSubmit();
  };
  return (
    <Form className="composer" onSubmit={send}>
      <Failure error={control.error} />
      <TextArea
        label="Message for the agent's next turn"
        placeholder="A steered run is not pooled with others"
        rows={1}
        required
        maxLength={limits.interventionCharacters}
        value={message}
        onChange={setMessage}
        onKeyDown={sendOnEnter}
      />
      {plan && (
        <SelectField
          label="To"
          options={[['', 'Whichever is running'], ...plan.subtasks.map((each) => each.id), sessionIds.integration]}
          value={subtask}
          onChange={setSubtask}
        />
      )}
      <Button kind="primary" type="submit" busy={control.isPending}>
        Intervene
      </Button>
    </Form>
  );
}
