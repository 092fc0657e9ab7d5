import type { CheckOf } from '../../../core/checks/check-definition.ts';
import { count } from '../../../core/render/figures.ts';
import type { HttpExchange } from '../../../core/stack/outcome.ts';
import { paragraphs } from '../../../core/text.ts';
import type { Verdict } from '../grader.ts';
import { briefly, type SharedStack } from '../stack/shared-stack.ts';

export async function gradeHttp(
  check: Pick<CheckOf<'http'>, 'id' | 'timeoutSeconds' | 'scenario'>,
  stack: SharedStack,
): Promise<Verdict> {
  const { failure, exchanges, output } = await stack.play(check, check.scenario);
  return {
    status: failure === null ? 'PASS' : 'FAIL',
    detail: briefly(failure ?? `the scenario passed, with ${count(exchanges.length, 'request')}`),
    output: paragraphs(exchanges.map(lineOf).join('\n'), output),
    exchanges,
  };
}

function lineOf({ method, path, request, status, response }: HttpExchange): string {
  return briefly(`${method} ${path} ${request ?? ''} → ${status ?? 'no answer:'} ${response}`);
}
