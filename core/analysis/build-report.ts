import type { Observation } from './observation.ts';
import type { Analysis } from './options.ts';
import type { Report } from './report.ts';

export function buildReport(_observations: readonly Observation[], _analysis: Analysis): Report {
  throw new Error('reports are not built yet');
}
