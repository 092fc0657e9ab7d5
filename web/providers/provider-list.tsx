import { useMutation } from '@tanstack/react-query';
import { Coins, Pencil, Plus, Stethoscope, Trash2 } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import type { ShownProvider } from '../../api/shapes.ts';
import { addressOf, useAddress } from '../address.ts';
import { Badge } from '../components/badge.tsx';
import { Button, LinkButton } from '../components/button.tsx';
import { FormDialog } from '../components/dialog.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Page } from '../components/page.tsx';
import { type Column, Table } from '../components/table.tsx';
import { useProviders } from '../service/choices.ts';
import { api } from '../service/session.ts';
import { ModelDialog } from './model-dialog.tsx';
import { ProviderDialog, refreshProviders } from './provider-dialog.tsx';

export function ProviderList(): ReactNode {
  const address = useAddress();
  const { add, edit, model } = address.params;
  const providers = useProviders();
  const [removing, setRemoving] = useState<string | null>(null);
  const edited = providers.data?.find(({ key }) => key === edit);
  const close = (): void => address.set({ add: null, edit: null, model: null });
  const actions: Column<ShownProvider> = {
    title: 'Actions',
    kind: 'number',
    cell: ({ key, defaultModel }) => (
      <>
        <Button kind="quiet" icon={Pencil} label={`Edit ${key}`} onClick={() => address.set({ edit: key })} />
        <Button
          kind="quiet"
          icon={Coins}
          label={`Prices at ${key}`}
          onClick={() => address.set({ model: `${key}/${defaultModel ?? ''}` })}
        />
        <LinkButton
          kind="quiet"
          icon={Stethoscope}
          label={`Try ${key}`}
          href={addressOf(['preflight'], { model: `${key}/${defaultModel ?? ''}` })}
        />
        <Button kind="quiet" icon={Trash2} label={`Remove ${key}`} onClick={() => setRemoving(key)} />
      </>
    ),
  };
  return (
    <Page
      title="Providers"
      summary="A model's name is its provider, a slash, and the provider's own id for it. A key can be set here, and is never shown again."
      actions={
        <Button kind="primary" icon={Plus} onClick={() => address.set({ add: 'provider' })}>
          Add a provider
        </Button>
      }
    >
      <Loaded query={providers}>
        {(items) =>
          items.length > 0 ? (
            <Table label="Providers" columns={[...columns, actions]} rows={items} keyOf={({ key }) => key} />
          ) : (
            <EmptyState title="No providers" command="proctor providers add local --base-url http://localhost:8080/v1">
              Runs reach their models through these. Add one here, or from a terminal:
            </EmptyState>
          )
        }
      </Loaded>
      {(add || edited) && <ProviderDialog key={edited?.key} known={edited} onClose={close} />}
      {model && <ModelDialog initial={model} onClose={close} />}
      {removing && <RemoveDialog name={removing} onClose={() => setRemoving(null)} />}
    </Page>
  );
}

const columns: Column<ShownProvider>[] = [
  {
    title: 'Provider',
    cell: ({ key, local, scripted }) => (
      <>
        <strong>{key}</strong>{' '}
        <span className="muted minor">{[local && 'local', scripted && 'scripted'].filter(Boolean).join(' · ')}</span>
      </>
    ),
  },
  { title: 'Key', cell: (provider) => <KeyBadge provider={provider} /> },
  { title: 'URL', kind: 'clip', minor: true, cell: ({ baseUrl }) => <span title={baseUrl}>{baseUrl}</span> },
  { title: 'Wire', minor: true, cell: ({ wire }) => wire },
  { title: 'Default model', kind: 'clip', minor: true, cell: ({ defaultModel }) => defaultModel },
  {
    title: 'At once',
    kind: 'number',
    minor: true,
    cell: ({ maxConcurrent }) => maxConcurrent ?? <span className="muted">any</span>,
  },
];

function KeyBadge({ provider: { keySource, apiKeyEnv } }: { provider: ShownProvider }): ReactNode {
  if (keySource === null) {
    return apiKeyEnv ? (
      <Badge tone="warn" title={`Store one, or set ${apiKeyEnv} for the service`}>
        missing
      </Badge>
    ) : (
      <Badge>none</Badge>
    );
  }
  const meanings = {
    stored: 'Encrypted in the database',
    lent: 'By a command, until the service stops',
    environment: `From ${apiKeyEnv}`,
    unreadable: 'It was stored under another PROCTOR_SECRET; store it again',
  };
  return (
    <Badge tone={keySource === 'unreadable' ? 'bad' : 'good'} title={meanings[keySource]}>
      {keySource}
    </Badge>
  );
}

function RemoveDialog({ name, onClose }: { name: string; onClose(): void }): ReactNode {
  const removal = useMutation({
    mutationFn: () => api().removeProvider(name),
    onSuccess: () => refreshProviders().then(onClose),
  });
  return (
    <FormDialog
      title={`Remove ${name}?`}
      action="Remove the provider"
      kind="danger"
      request={removal}
      onSubmit={removal.mutate}
      onClose={onClose}
    >
      <p>Its stored key and its models' prices go with it. Its runs stay.</p>
    </FormDialog>
  );
}
