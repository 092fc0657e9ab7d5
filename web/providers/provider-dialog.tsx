import { useMutation } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import type { ShownProvider } from '../../api/shapes.ts';
import { type ProviderChange, type Wire, wireSchema } from '../../core/provider.ts';
import { FormDialog } from '../components/dialog.tsx';
import { CheckField, Fields, SelectField, TextField } from '../components/fields.tsx';
import { numberIn, useValues } from '../form-values.ts';
import { queryClient } from '../service/query-client.ts';
import { api } from '../service/session.ts';

export function refreshProviders(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ['providers'] });
}

/** Adds a provider, or changes one that is `known`. */
export function ProviderDialog({ known, onClose }: { known?: ShownProvider; onClose(): void }): ReactNode {
  const [values, bind] = useValues({
    key: known?.key ?? '',
    baseUrl: known?.baseUrl ?? '',
    wire: (known?.wire ?? 'chat') as string,
    apiKey: '',
    forgetsKey: false,
    apiKeyEnv: known?.apiKeyEnv ?? '',
    defaultModel: known?.defaultModel ?? '',
    maxConcurrent: `${known?.maxConcurrent ?? ''}`,
    timeoutSeconds: `${known?.timeoutSeconds ?? 600}`,
    local: known?.local ?? false,
    scripted: known?.scripted ?? false,
  });
  const save = useMutation({
    mutationFn: () => {
      const { key, baseUrl, wire, apiKey, forgetsKey, local, scripted } = values;
      const change: ProviderChange = {
        baseUrl,
        wire: wire as Wire,
        local,
        scripted,
        apiKey: forgetsKey ? null : apiKey || undefined,
        apiKeyEnv: values.apiKeyEnv.trim() || null,
        defaultModel: values.defaultModel.trim() || null,
        maxConcurrent: numberIn(values.maxConcurrent) ?? null,
        timeoutSeconds: numberIn(values.timeoutSeconds),
      };
      return known ? api().updateProvider(key, change) : api().addProvider({ key, ...change });
    },
    onSuccess: () => refreshProviders().then(onClose),
    // It holds the key.
    gcTime: 0,
  });
  const hasKey = known?.keySource === 'stored' || known?.keySource === 'unreadable';
  return (
    <FormDialog
      title={known ? `Edit ${known.key}` : 'Add a provider'}
      action="Save"
      request={save}
      onSubmit={save.mutate}
      onClose={onClose}
    >
      {!known && (
        <TextField label="Name" hint="The part of a model's name before its first slash." required {...bind('key')} />
      )}
      <TextField label="Base URL" placeholder="http://localhost:8080/v1" required {...bind('baseUrl')} />
      <TextField
        label="API key"
        hint={hasKey ? 'One is stored. Leave this empty to keep it.' : 'Stored encrypted, and never shown again.'}
        type="password"
        autoComplete="new-password"
        disabled={values.forgetsKey}
        {...bind('apiKey')}
      />
      {hasKey && <CheckField label="Forget the stored key" {...bind('forgetsKey')} />}
      <Fields>
        <TextField label="Or the key's variable" hint="In the service's environment." {...bind('apiKeyEnv')} />
        <TextField label="Default model" hint="What the bare name means." {...bind('defaultModel')} />
      </Fields>
      <Fields>
        <SelectField label="Wire" options={wireSchema.options} {...bind('wire')} />
        <TextField label="Requests at once" type="number" min={1} placeholder="Any" {...bind('maxConcurrent')} />
        <TextField label="Timeout, in seconds" type="number" min={0} step="any" required {...bind('timeoutSeconds')} />
      </Fields>
      <Fields>
        <CheckField label="Local" hint="Names with no slash go here." {...bind('local')} />
        <CheckField label="Scripted" hint="A script answers, and runs say so." {...bind('scripted')} />
      </Fields>
    </FormDialog>
  );
}
