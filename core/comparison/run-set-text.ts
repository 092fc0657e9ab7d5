import { InputError } from '../errors.ts';
import type { RunSet } from './request.ts';

export const setForms = 'RUN[,RUN...], EXPERIMENT/ARM, setup:HASH or key:HASH';

export function runSetOf(text: string): RunSet {
  const [, kind, hash = ''] = /^(setup|key):(.*)$/s.exec(text) ?? [];
  if (kind) return kind === 'setup' ? { setup: hash } : { key: hash };
  const [, experiment, arm] = /^([^/]+)\/(.+)$/s.exec(text) ?? [];
  if (experiment && arm) return { experiment, arm };
  const runs = text.split(/[\s,]+/).filter(Boolean);
  if (runs.length === 0) throw new InputError(`a set of runs is empty; give ${setForms}`);
  return { runs };
}
