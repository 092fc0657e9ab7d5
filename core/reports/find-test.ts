import { type TestCase, worse, worstBy } from './test-case.ts';

/** Finds the worst result that a listed id stands for. A full id means that test alone, even if it is another's alias. */
export function testFinder(cases: readonly TestCase[]): (id: string) => TestCase | undefined {
  const byId = worstBy(cases, ({ id }) => [id]);
  const byAlias = worstBy(cases, ({ aliases }) => aliases);
  const byFunction = new Map<string, TestCase[]>();
  for (const test of byId.values()) {
    const name = withoutParameters(test.id);
    byFunction.set(name, byFunction.get(name) ?? []);
    byFunction.get(name)?.push(test);
  }

  /** Some of SWE-bench's ids stop in the middle of their parameters. */
  const byPrefix = (id: string): TestCase | undefined => {
    if (id.split('[').length <= id.split(']').length) return undefined;
    const matches = byFunction.get(withoutParameters(id))?.filter((test) => test.id.startsWith(id)) ?? [];
    const verdicts = new Set(matches.map((test) => test.outcome === 'passed' || test.failedAsExpected === true));
    return verdicts.size === 1 ? matches.reduce(worse) : undefined;
  };
  const find = (id: string): TestCase | undefined => byId.get(id) ?? byAlias.get(id) ?? byPrefix(id);
  return (id) => find(id) ?? (id.includes('.py::') ? find(asInJunit(id)) : undefined);
}

function withoutParameters(id: string): string {
  return id.split('[', 1)[0] ?? id;
}

/** pytest writes `tests/test_a.py::Cart::test_b[1]` to JUnit as `tests.test_a.Cart.test_b[1]`. */
function asInJunit(nodeId: string): string {
  const name = withoutParameters(nodeId);
  return name.replace(/\.py::|::|\//g, '.') + nodeId.slice(name.length);
}
