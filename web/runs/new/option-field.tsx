import { Plus, Trash2 } from 'lucide-react';
import type { ReactNode } from 'react';
import { strategySchema } from '../../../core/compaction/view.ts';
import { defaults } from '../../../core/resolve-spec.ts';
import { Button } from '../../components/button.tsx';
import { CheckField, SelectField, TextArea, TextField } from '../../components/fields.tsx';
import { noStrategy } from './draft.ts';
import type { Draft, Option, Pair } from './options.ts';

interface Props {
  option: Option & { suggestions?: string[] };
  value: Draft[string];
  onChange(value: Draft[string]): void;
}

export function OptionField(props: Props): ReactNode {
  const { option, value, onChange } = props;
  const { label, hint, kind, unset, suggestions } = option;
  if (kind === 'files' || kind === 'variables') return <Pairs {...props} />;
  if (kind === 'order') return <Order {...props} />;
  const field = { label, hint, value: String(value ?? ''), onChange };
  const choices = kind === 'switch' ? ['on', 'off'] : option.choices;
  if (choices) {
    const others = choices.filter((choice) => choice !== unset);
    return (
      <SelectField
        {...field}
        value={value === unset ? '' : field.value}
        options={[['', unset ?? 'default'], ...others]}
      />
    );
  }
  if (kind === 'text' || kind === 'lines') return <TextArea {...field} rows={2} className="mono" />;
  return (
    <TextField
      {...field}
      placeholder={unset}
      {...(kind === 'number' ? { type: 'number', min: 0, step: 'any' } : { suggestions })}
    />
  );
}

function Pairs({ option: { label, hint, kind }, value, onChange }: Props): ReactNode {
  const pairs = typeof value === 'object' ? value : [];
  const [noun, nameLabel] = kind === 'files' ? ['file', 'Path'] : ['variable', 'Name'];
  return (
    <fieldset className="stack tight">
      <legend>
        {label} <span className="muted">{hint}</span>
      </legend>
      {pairs.map(([name, text], index) => {
        const change = (pair: Pair): void => onChange(pairs.with(index, pair));
        return (
          <div key={index} className="pair">
            <TextField label={nameLabel} required value={name} onChange={(name) => change([name, text])} />
            <TextArea
              label="Text"
              className="mono"
              rows={kind === 'files' ? 3 : 1}
              value={text}
              onChange={(text) => change([name, text])}
            />
            <Button
              kind="quiet"
              icon={Trash2}
              label={`Remove this ${noun}`}
              onClick={() => onChange(pairs.toSpliced(index, 1))}
            />
          </div>
        );
      })}
      <div>
        <Button icon={Plus} onClick={() => onChange([...pairs, ['', '']])}>
          {`Add a ${noun}`}
        </Button>
      </div>
    </fieldset>
  );
}

function Order({ option: { label }, value, onChange }: Props): ReactNode {
  const ticked: readonly string[] = value
    ? String(value)
        .split(' ')
        .filter((name) => name !== noStrategy)
    : defaults.compaction;
  const tick = (name: string, isOn: boolean): void =>
    onChange((isOn ? [...ticked, name] : ticked.filter((other) => other !== name)).join(' ') || noStrategy);
  return (
    <fieldset className="row order">
      <legend>
        {label} <span className="muted">Applied in the order that they are ticked</span>
      </legend>
      {strategySchema.options.map((name) => (
        <CheckField
          key={name}
          label={ticked.includes(name) ? `${ticked.indexOf(name) + 1}. ${name}` : name}
          value={ticked.includes(name)}
          onChange={(isOn) => tick(name, isOn)}
        />
      ))}
    </fieldset>
  );
}
