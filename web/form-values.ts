import { useState } from 'react';

/** Gives the `value` and `onChange` of one field. */
export type Bind<Values> = <Key extends keyof Values>(
  key: Key,
) => { value: Values[Key]; onChange(value: Values[Key]): void };

export function bindTo<Values>(values: Values, change: (values: Values) => void): Bind<Values> {
  return (key) => ({ value: values[key], onChange: (value) => change({ ...values, [key]: value }) });
}

export function useValues<Values>(initial: Values): [Values, Bind<Values>] {
  const [values, setValues] = useState(initial);
  return [values, bindTo(values, setValues)];
}

/** An empty field is no number, so that the service's default holds. */
export function numberIn(text: string | undefined): number | undefined {
  return text?.trim() ? Number(text) : undefined;
}

/** The items of a field that lists them with commas, or one on a line. */
export function listIn(text: string | undefined): string[] {
  return (text ?? '')
    .split(/[,\n]/)
    .map((item) => item.trim())
    .filter(Boolean);
}
