import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import { navigate } from 'wouter/use-browser-location';
import { oneArmWarning } from '../../core/analysis/words.ts';
import { ConflictError } from '../../core/errors.ts';
import { quote } from '../../core/parse.ts';
import type { Schedule } from '../../core/schedules/schedule.ts';
import { addressOf } from '../address.ts';
import { Button } from '../components/button.tsx';
import { Failure } from '../components/failure.tsx';
import { CheckField, Fields, SelectField, TextField } from '../components/fields.tsx';
import { Form } from '../components/form.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Page, Panel } from '../components/page.tsx';
import { blankDraft, draftOf, specOf } from '../experiments/draft.ts';
import { DraftFields } from '../experiments/draft-fields.tsx';
import { DraftPreview } from '../experiments/draft-preview.tsx';
import { numberIn, useValues } from '../form-values.ts';
import { experimentOption, useNewestExperiments } from '../service/choices.ts';
import { api } from '../service/session.ts';
import { refreshSchedules } from './queries.ts';

const timeZones = ['UTC', ...Intl.supportedValuesOf('timeZone')];

export function NewSchedule(): ReactNode {
  return (
    <Page title="New schedule" parent={{ title: 'Schedules', href: '/schedules' }}>
      <ScheduleForm />
    </Page>
  );
}

export function EditSchedule({ params: { name } }: { params: { name: string } }): ReactNode {
  // The form begins from its first answer, which must not be one from a cache.
  const query = useQuery({ queryKey: ['schedule to edit', name], queryFn: () => api().schedules.get(name), gcTime: 0 });
  return (
    <Page title="Edit" parent={{ title: name, href: addressOf(['schedules', name]) }}>
      <Loaded query={query}>{(known) => <ScheduleForm key={name} known={known} />}</Loaded>
    </Page>
  );
}

function ScheduleForm({ known }: { known?: Schedule }): ReactNode {
  const [draft, setDraft] = useState(known ? draftOf(known.experiment) : blankDraft);
  const [values, bind] = useValues({
    name: known?.name ?? '',
    cron: known?.cron ?? '0 3 * * *',
    timeZone: known?.timeZone ?? Intl.DateTimeFormat().resolvedOptions().timeZone,
    catchUp: `${known?.catchUpSeconds ?? ''}`,
    baseline: known?.baseline ?? '',
    pinTasks: known?.pinTasks ?? false,
    webhook: '',
    forgetsWebhook: false,
  });
  const save = useMutation({
    mutationFn: async () => {
      const { name, cron, timeZone, catchUp, baseline, pinTasks, webhook, forgetsWebhook } = values;
      // The route would replace it without a word.
      if (!known && (await api().schedules.list()).items.some((other) => other.name === name))
        throw new ConflictError(`there is a schedule ${quote(name)} already; edit that one, or choose another name`);
      return api().schedules.put(name, {
        cron,
        timeZone,
        pinTasks,
        catchUpSeconds: numberIn(catchUp),
        baseline: baseline || null,
        experiment: specOf(draft),
        webhook: forgetsWebhook ? null : webhook.trim() || undefined,
      });
    },
    onSuccess: async ({ name }) => {
      await refreshSchedules();
      navigate(addressOf(['schedules', name]));
    },
  });
  const finished = useNewestExperiments().filter(({ state }) => state === 'finished');
  return (
    <Form className="drafting" onSubmit={save.mutate} onChange={() => save.isError && save.reset()}>
      <div className="stack">
        <Panel title="When">
          <Fields>
            {!known && (
              <TextField
                label="Schedule"
                hint="Letters, digits, - _ and ."
                placeholder="nightly"
                required
                pattern="[A-Za-z0-9].*"
                {...bind('name')}
              />
            )}
            <TextField label="Cron" hint="Or @daily, or @every 6h." className="mono" required {...bind('cron')} />
            <TextField label="Time zone" suggestions={timeZones} required {...bind('timeZone')} />
            <TextField
              label="Catch up, in seconds"
              hint="How late it may still fire."
              type="number"
              min={10}
              placeholder="A day"
              {...bind('catchUp')}
            />
          </Fields>
        </Panel>
        <Panel title="Regressions">
          <SelectField
            label="Compare each night with"
            options={[['', 'The last usable night'], ...finished.map(experimentOption)]}
            {...bind('baseline')}
          />
          <CheckField
            label="Pin the tasks"
            hint="Otherwise each night takes the newest upload of each."
            {...bind('pinTasks')}
          />
          <TextField
            label="Webhook"
            hint={
              known?.webhook
                ? `One at ${known.webhook} is stored. Leave this empty to keep it.`
                : 'Is told of a regression or a failure. It is stored encrypted, and never shown again.'
            }
            type="url"
            disabled={values.forgetsWebhook}
            {...bind('webhook')}
          />
          {known?.webhook && <CheckField label="Forget the webhook" {...bind('forgetsWebhook')} />}
        </Panel>
        <DraftFields draft={draft} onChange={setDraft} />
      </div>
      <Panel title="Each night">
        {save.error ? <Failure error={save.error} /> : <DraftPreview draft={draft} moot={oneArmWarning} />}
        <Button kind="primary" type="submit" busy={save.isPending}>
          Save the schedule
        </Button>
      </Panel>
    </Form>
  );
}
