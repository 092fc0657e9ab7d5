import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { ShownModel } from '../../api/shapes.ts';
import { Button } from '../components/button.tsx';
import { Dialog, DialogForm } from '../components/dialog.tsx';
import { Fields, TextField } from '../components/fields.tsx';
import { Form } from '../components/form.tsx';
import { Loaded } from '../components/loaded.tsx';
import { numberIn, useValues } from '../form-values.ts';
import { api } from '../service/session.ts';

const rates = { input: 'Input', output: 'Output', cachedInput: 'Cached input', cacheWrite: 'Cache write' };
const rateNames = Object.keys(rates) as (keyof typeof rates)[];

export function ModelDialog({ initial, onClose }: { initial: string; onClose(): void }): ReactNode {
  const [typed, setTyped] = useState(initial);
  const [name, setName] = useState(initial);
  const isWhole = !name.endsWith('/');
  const model = useQuery({ queryKey: ['model', name], queryFn: () => api().model(name), enabled: isWhole, gcTime: 0 });
  return (
    <Dialog title="A model's prices and window" onClose={onClose}>
      <Form className="field-with-button" onSubmit={() => setName(typed.trim())}>
        <TextField label="Model" required value={typed} onChange={setTyped} />
        <Button type="submit">Look up</Button>
      </Form>
      {isWhole && typed.trim() === name ? (
        <Loaded query={model}>{(known) => <Settings key={name} name={name} known={known} onClose={onClose} />}</Loaded>
      ) : (
        <p className="muted">Put the provider's own id after the slash, and look it up.</p>
      )}
    </Dialog>
  );
}

function Settings({ name, known, onClose }: { name: string; known: ShownModel; onClose(): void }): ReactNode {
  const [settings, bind] = useValues({
    contextWindow: `${known.contextWindow ?? ''}`,
    quantization: known.quantization ?? '',
  });
  const [typed, bindRate] = useValues(
    Object.fromEntries(rateNames.map((rate) => [rate, `${known.prices?.[rate] ?? ''}`])) as typeof rates,
  );
  const isPriced = rateNames.some((rate) => typed[rate]);
  const isRepriced = rateNames.some((rate) => numberIn(typed[rate]) !== known.prices?.[rate]);
  const save = useMutation({
    mutationFn: () => {
      const [input = 0, output = 0, cachedInput, cacheWrite] = rateNames.map((rate) => numberIn(typed[rate]));
      const contextWindow = numberIn(settings.contextWindow) ?? null;
      // What is not sent goes on following the catalogue.
      return api().model(name, {
        quantization: settings.quantization.trim() || null,
        ...(contextWindow !== known.contextWindow && { contextWindow }),
        ...(isRepriced && { prices: isPriced ? { input, output, cachedInput, cacheWrite } : null }),
      });
    },
    onSuccess: onClose,
  });
  return (
    <DialogForm action="Save" request={save} onSubmit={save.mutate} onClose={onClose}>
      <p className="muted">
        Dollars per million tokens, for runs that are submitted from now on.
        {known.prices?.tiers && ' New prices also replace its higher ones for long requests.'}
      </p>
      {[rateNames.slice(0, 2), rateNames.slice(2)].map((pair, isOptional) => (
        <Fields key={pair[0]}>
          {pair.map((rate) => (
            <TextField
              key={rate}
              label={rates[rate]}
              type="number"
              min={0}
              step="any"
              placeholder={isOptional ? 'As input' : 'Unknown'}
              required={isPriced && !isOptional}
              {...bindRate(rate)}
            />
          ))}
        </Fields>
      ))}
      <Fields>
        <TextField label="Context window" type="number" min={1} placeholder="Unknown" {...bind('contextWindow')} />
        <TextField label="Quantization" placeholder="Unknown" {...bind('quantization')} />
      </Fields>
    </DialogForm>
  );
}
