import { z } from 'zod';
import { reportSchema } from '../analysis/report.ts';
import { parseInput } from '../parse.ts';
import { digestOf } from './approval.ts';

/** Only what the page shows is required, so a report that an older version saved can still be cited. */
const headSchema = reportSchema
  .pick({ id: true, name: true, final: true, warnings: true })
  .extend({ ledger: z.object({ planned: z.int(), scored: z.int() }) });

export type ReportHead = z.infer<typeof headSchema> & { digest: string };

export interface CitedReport {
  head: ReportHead;
  content: unknown;
}

export function citeReport(content: unknown, source: string): CitedReport {
  return { head: { ...parseInput(headSchema, content, source), digest: digestOf(content) }, content };
}
