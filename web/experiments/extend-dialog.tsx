import { type ReactNode, useState } from 'react';
import type { Experiment } from '../../core/experiments/experiment.ts';
import { FormDialog } from '../components/dialog.tsx';
import { Fields, TextField } from '../components/fields.tsx';
import { numberIn } from '../form-values.ts';
import { api } from '../service/session.ts';
import { type CapsDraft, CapsFields, capsOf } from './caps-fields.tsx';
import { useCommand } from './queries.ts';
import { TaskPicker } from './task-picker.tsx';

export function ExtendDialog({
  experiment: { id, design },
  onClose,
}: {
  experiment: Experiment;
  onClose(): void;
}): ReactNode {
  const [repeats, setRepeats] = useState('');
  const [tasks, setTasks] = useState<string[]>([]);
  const [caps, setCaps] = useState<CapsDraft>({});
  const extend = useCommand(
    () =>
      api().experiments.extend(id, {
        repeats: numberIn(repeats),
        tasks: tasks.length > 0 ? tasks : undefined,
        budget: capsOf(caps),
      }),
    onClose,
  );
  return (
    <FormDialog
      title="Extend"
      action="Extend the experiment"
      request={extend}
      onSubmit={extend.mutate}
      onClose={onClose}
    >
      <p>
        More runs are a further look at the results, which the tests then allow for. A cap counts what is already spent.
      </p>
      <TextField
        label="More repeats"
        hint={`Of every task, beyond the ${design.repeats} that it has.`}
        type="number"
        min={1}
        value={repeats}
        onChange={setRepeats}
      />
      <TaskPicker label="More tasks" except={design.tasks.map(({ name }) => name)} value={tasks} onChange={setTasks} />
      <Fields>
        <CapsFields value={caps} onChange={setCaps} present={design.budget} />
      </Fields>
    </FormDialog>
  );
}
