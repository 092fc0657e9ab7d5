import './fields.css';
import { type ComponentProps, type ReactNode, useId } from 'react';

interface Labelled<Value> {
  label: string;
  hint?: ReactNode;
  value: Value;
  onChange(value: Value): void;
}

type With<Tag extends 'input' | 'select' | 'textarea', Own> = Own & Omit<ComponentProps<Tag>, keyof Own>;

interface FieldProps {
  label: string;
  hint?: ReactNode;
  children(control: { id: string; 'aria-describedby': string | undefined }): ReactNode;
}

/** Ties a label and a hint to any control. */
function Field({ label, hint, children }: FieldProps): ReactNode {
  const id = useId();
  return (
    <div className="field">
      <label htmlFor={id}>{label}</label>
      {children({ id, 'aria-describedby': hint ? `${id}-hint` : undefined })}
      {hint && <small id={`${id}-hint`}>{hint}</small>}
    </div>
  );
}

/** Also for numbers and passwords, by its `type`. `suggestions` are offered, and anything else is taken too. */
export function TextField(props: With<'input', Labelled<string> & { suggestions?: readonly string[] }>): ReactNode {
  const { label, hint, onChange, suggestions, ...rest } = props;
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <>
          <input
            autoComplete="off"
            spellCheck={false}
            list={suggestions && `${control.id}-list`}
            onChange={({ target }) => onChange(target.value)}
            {...control}
            {...rest}
          />
          {suggestions && (
            <datalist id={`${control.id}-list`}>
              {suggestions.map((value) => (
                <option key={value} value={value}>
                  {value}
                </option>
              ))}
            </datalist>
          )}
        </>
      )}
    </Field>
  );
}

export function TextArea({ label, hint, onChange, ...rest }: With<'textarea', Labelled<string>>): ReactNode {
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <textarea
          rows={3}
          spellCheck={false}
          onChange={({ target }) => onChange(target.value)}
          {...control}
          {...rest}
        />
      )}
    </Field>
  );
}

/** A value, or a value and the words for it. */
export type Option = string | readonly [value: string, words: string];

/** A value that is none of the options, as from an old link, is shown as one more. */
export function SelectField(props: With<'select', Labelled<string> & { options: readonly Option[] }>): ReactNode {
  const { label, hint, onChange, options, ...rest } = props;
  const words = new Map(options.map((option) => (typeof option === 'string' ? [option, option] : option)));
  if (!words.has(rest.value)) words.set(rest.value, rest.value);
  return (
    <Field label={label} hint={hint}>
      {(control) => (
        <select onChange={({ target }) => onChange(target.value)} {...control} {...rest}>
          {[...words].map(([value, text]) => (
            <option key={value} value={value}>
              {text}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

export function CheckField({ label, hint, value, onChange }: Labelled<boolean>): ReactNode {
  const id = useId();
  return (
    <div className="check-field">
      <label>
        <input
          type="checkbox"
          checked={value}
          aria-describedby={hint ? id : undefined}
          onChange={({ target }) => onChange(target.checked)}
        />
        {label}
      </label>
      {hint && <small id={id}>{hint}</small>}
    </div>
  );
}

/** Fields in as many columns as fit. */
export function Fields({ children }: { children: ReactNode }): ReactNode {
  return <div className="fields">{children}</div>;
}

/** The fields above a list, in one line with their labels. */
export function Filters({ children }: { children: ReactNode }): ReactNode {
  return <search className="filters">{children}</search>;
}
