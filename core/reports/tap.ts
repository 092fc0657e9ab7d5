import { type FinalResults, Parser, type Result } from 'tap-parser';
import { hasFailed, isScriptPath, type TestCase } from './test-case.ts';

interface Point {
  result: Result;
  subtests: Point[];
}

/** Every test point of a TAP stream. Throws, with the reason, unless the stream kept to its plan. */
export function parseTap(text: string): TestCase[] {
  const parser = new Parser();
  const problems: string[] = [];
  const points = pointsOf(parser, problems);
  parser.end(text.replaceAll('\r\n', '\n'));

  if (parser.bailedOut) throw new Error(`it bails out${parser.bailedOut === true ? '' : ` (${parser.bailedOut})`}`);
  if (parser.syntheticPlan || parser.planStart === -1) throw new Error('it is cut off or is not TAP: it has no plan');
  if (problems.length > 0) throw new Error(`it is cut off or is not valid TAP: ${problems[0]}`);
  return points.flatMap((point, index) => casesOf(point, index, []));
}

/** The list fills as the parser reads. Subtests come before the point that sums them up. */
function pointsOf(parser: Parser, problems: string[]): Point[] {
  const points: Point[] = [];
  let subtests: Point[] = [];
  parser.on('child', (child: Parser) => {
    if (subtests.length > 0) problems.push('subtests belong to no test');
    subtests = pointsOf(child, problems);
  });
  parser.on('assert', (result: Result) => {
    points.push({ result, subtests });
    subtests = [];
  });
  parser.on('extra', (text: string) => {
    if (/^(not )?ok\b/m.test(text)) problems.push('a test comes after the closing plan');
  });
  parser.on('complete', ({ failures, count, plan }: FinalResults) => {
    if (plan.start !== null && plan.end !== null && count !== plan.end - plan.start + 1) {
      problems.push(`it has ${count} of the ${plan.end - plan.start + 1} tests that it plans`);
    }
    if (subtests.length > 0) problems.push('subtests belong to no test');
    for (const { tapError } of failures) if (tapError) problems.push(tapError);
  });
  return points;
}

function casesOf({ result, subtests }: Point, index: number, parents: readonly string[]): TestCase[] {
  const name = result.name || String(index + 1);
  const path = [...parents, name];
  const below = subtests.flatMap((point, position) => casesOf(point, position, path));
  const outcome = result.skip || result.todo ? 'skipped' : result.ok ? 'passed' : 'failed';
  const test: TestCase = { id: path.join(' > '), aliases: [name], outcome };
  if (result.todo && !result.ok) test.failedAsExpected = true;

  // A group that fails by itself, as in a hook, has to count as a failed test.
  const failsAlone = outcome === 'failed' && !below.some(hasFailed);
  const isNodeTopLevel = parents.length === 0 && result.time !== null;
  if ((below.length > 0 || result.diag?.type === 'suite') && !failsAlone) test.standsFor = 'group';
  else if (outcome === 'passed' && isNodeTopLevel && isScriptPath(name)) test.standsFor = 'file';
  return [...below, test];
}
