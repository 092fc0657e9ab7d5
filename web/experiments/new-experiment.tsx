import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { addressOf, useAddress } from '../address.ts';
import { Button } from '../components/button.tsx';
import { Failure } from '../components/failure.tsx';
import { TextField } from '../components/fields.tsx';
import { Form } from '../components/form.tsx';
import { Page, Panel } from '../components/page.tsx';
import { numberIn } from '../form-values.ts';
import { api } from '../service/session.ts';
import { blankDraft, type Draft, specOf } from './draft.ts';
import { DraftFields, templates } from './draft-fields.tsx';
import { DraftPreview } from './draft-preview.tsx';

export function NewExperiment(): ReactNode {
  const address = useAddress();
  const { template = '' } = address.params;
  const [draft, setDraft] = useState(
    Object.hasOwn(templates, template) ? ({ ...blankDraft, template } as Draft) : blankDraft,
  );
  const [pilot, setPilot] = useState('');
  const start = useMutation({
    mutationFn: async () => api().experiments.submit(specOf(draft), { pilot: numberIn(pilot) }),
    onSuccess: ({ id }) => navigate(addressOf(['experiments', id])),
  });
  const change = (next: Draft): void => {
    setDraft(next);
    if (start.isError) start.reset();
    if (next.template !== draft.template) address.set({ template: next.template });
  };
  return (
    <Page title="New experiment" parent={{ title: 'Experiments', href: '/experiments' }}>
      <Form className="drafting" onSubmit={start.mutate} onKeyDown={ignoreEnter}>
        <div className="stack">
          <DraftFields draft={draft} onChange={change} />
        </div>
        <Panel title="Before it starts">
          {start.error ? <Failure error={start.error} /> : <DraftPreview draft={draft} />}
          <TextField
            label="Pilot"
            hint="Pause after this many runs, for a forecast of cost and time."
            type="number"
            min={1}
            placeholder="None"
            value={pilot}
            onChange={setPilot}
          />
          <Button kind="primary" type="submit" icon={Play} busy={start.isPending}>
            Start the experiment
          </Button>
        </Panel>
      </Form>
    </Page>
  );
}

/** Enter in a field of a half-filled form must not start paid runs. */
function ignoreEnter(event: KeyboardEvent): void {
  if (event.key === 'Enter' && event.target instanceof HTMLInputElement) event.preventDefault();
}
