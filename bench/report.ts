import { cpus, totalmem } from 'node:os';
import { exitCodes, table } from '../cli/output.ts';
import type { Figure } from './part.ts';

type Verdict = 'PASS' | 'FAIL';

export interface PartResult {
  name: string;
  figures: (Figure & { verdict: Verdict | null })[];
  /** Why the part could not be measured. */
  error: string | null;
}

export interface Report {
  machine: string;
  parts: PartResult[];
}

export function describeMachine(): string {
  return `${cpus().length} × ${cpus()[0]?.model}, ${Math.round(totalmem() / 2 ** 30)} GiB, Node ${process.version}`;
}

export function judged(figure: Figure): PartResult['figures'][number] {
  const { value, atMost, atLeast } = figure;
  if (atMost === undefined && atLeast === undefined) return { ...figure, verdict: null };
  const holds = Number.isFinite(value) && value <= (atMost ?? value) && value >= (atLeast ?? value);
  return { ...figure, verdict: holds ? 'PASS' : 'FAIL' };
}

export function exitCodeOf({ parts }: Report): number {
  if (parts.some(({ error }) => error !== null)) return exitCodes.infrastructure;
  return parts.some(({ figures }) => figures.some(({ verdict }) => verdict === 'FAIL')) ? exitCodes.gate : 0;
}

export function renderReport({ machine, parts }: Report): string {
  return [`On ${machine}. Every model is scripted.`, ...parts.map(renderPart)].join('\n\n');
}

function renderPart({ name, figures, error }: PartResult): string {
  if (error !== null) return `${name.toUpperCase()} was not measured: ${error}`;
  const rows = figures.map((figure) => [
    figure.name,
    `${rounded(figure.value)} ${figure.unit ?? ''}`,
    boundOf(figure),
    figure.verdict ?? '',
  ]);
  return table([[name.toUpperCase(), 'MEASURED', 'BOUND', ''], ...rows]);
}

function boundOf({ atLeast, atMost }: Figure): string {
  const ends = [atLeast === undefined ? [] : `at least ${atLeast}`, atMost === undefined ? [] : `at most ${atMost}`];
  return ends.flat().join(', ');
}

function rounded(value: number): number {
  return Math.abs(value) >= 100 ? Math.round(value) : Number(value.toPrecision(3));
}
