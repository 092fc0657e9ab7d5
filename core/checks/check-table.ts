import { z } from 'zod';
import { InputError, messageOf } from '../errors.ts';
import { parseInput, quote } from '../parse.ts';
import { type CheckDefinition, checkDefinitionSchema, inGradingOrder } from './check-definition.ts';
import { commandTable } from './command.ts';
import { withCamelCaseKeys } from './common.ts';
import { composeTable } from './compose.ts';
import { detectTable } from './detect.ts';
import { filesTable } from './files.ts';
import { findingsTable } from './findings.ts';
import { fixTable } from './fix.ts';
import { httpTable } from './http.ts';
import { inductionTable, proposalsTable } from './induction.ts';
import { mutationTable } from './mutation.ts';
import { openapiTable } from './openapi.ts';
import { patternTable } from './pattern.ts';
import { planningTable } from './planning.ts';
import { rewardTable } from './reward.ts';
import { testsTable } from './tests.ts';

/** One `[[proctor.checks]]` table, as it is spelt in task.toml. */
const checkTableSchema = z.discriminatedUnion('kind', [
  commandTable,
  testsTable,
  rewardTable,
  filesTable,
  patternTable,
  mutationTable,
  fixTable,
  findingsTable,
  planningTable,
  detectTable,
  inductionTable,
  proposalsTable,
  composeTable,
  httpTable,
  openapiTable,
]);

/** The checks that a task's tables declare, or else the one `reward` check of a Harbor task. */
export function parseChecks(
  tables: readonly Record<string, unknown>[],
  defaultTimeoutSeconds: number,
  source: string,
): CheckDefinition[] {
  const declared = tables.length > 0 ? tables : [{ id: 'reward', kind: 'reward' }];
  const checks = declared.map((table, index) => {
    const name = typeof table.id === 'string' ? quote(table.id) : `number ${index + 1}`;
    return definitionOf(parseInput(checkTableSchema, table, `${source}: check ${name}`), defaultTimeoutSeconds);
  });
  try {
    inGradingOrder(checks);
  } catch (error) {
    throw new InputError(`${source}: ${messageOf(error)}`);
  }
  return checks;
}

function definitionOf(table: z.infer<typeof checkTableSchema>, defaultTimeoutSeconds: number): CheckDefinition {
  const { timeout_sec: timeoutSeconds = defaultTimeoutSeconds, ...rest } = table;
  return checkDefinitionSchema.parse({ ...withCamelCaseKeys(rest), timeoutSeconds });
}
