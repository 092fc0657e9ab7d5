import type { CheckOf } from '../../../core/checks/check-definition.ts';
import type { TreeEntry } from '../../../core/file-tree.ts';
import { quote } from '../../../core/parse.ts';
import type { HttpExchange } from '../../../core/stack/outcome.ts';
import { InspectionError, withInspector } from '../../inspection/inspector.ts';
import { contentAt } from '../../sandbox/paths.ts';
import type { Verdict } from '../grader.ts';
import { briefly, type SharedStack } from '../stack/shared-stack.ts';
import type { Submission } from '../submission.ts';
import { gradeHttp } from './http.ts';

export async function gradeOpenapi(
  check: CheckOf<'openapi'>,
  stack: SharedStack,
  { recorded, tests }: { recorded: HttpExchange[]; tests: readonly TreeEntry[] },
): Promise<Verdict> {
  const { scenario } = check;
  // A server that refuses every request breaks no contract.
  const hasSuccess = recorded.some(({ status }) => status !== null && status < 300);
  const played = !hasSuccess && scenario ? await gradeHttp({ ...check, scenario }, stack) : null;
  if (played?.status === 'FAIL') return played;
  const exchanges = [...recorded, ...(played?.exchanges ?? [])];
  if (exchanges.length === 0) return { status: 'NOT_ATTEMPTED', detail: 'no exchange was recorded' };

  const contract = new TextDecoder().decode(contentAt(check.contract, tests));
  const verdict = await judge(check, stack.submission, contract, exchanges).catch((error): Verdict => {
    if (error instanceof InspectionError) return { status: 'FAIL', detail: error.message };
    throw error;
  });
  return { ...verdict, detail: briefly(verdict.detail), exchanges: played?.exchanges };
}

async function judge(
  { document, exclude, timeoutSeconds }: CheckOf<'openapi'>,
  submission: Submission,
  contract: string,
  exchanges: HttpExchange[],
): Promise<Verdict> {
  const entries = document && (await submission.entries(document, exclude)).filter(({ kind }) => kind !== 'folder');
  if (document && !entries?.length) {
    const globs = document.map((glob) => quote(glob)).join(' or ');
    return { status: 'FAIL', detail: `the submission has no OpenAPI document: no file matches ${globs}` };
  }
  const own = entries ? await submission.read(entries) : null;
  const subject = own?.map(({ path }) => path).join(', ') ?? 'the exchanges';
  return withInspector(timeoutSeconds, (ask) => ask(subject, 'judgeExchanges', contract, own, exchanges));
}
