/** The process that `inspector.ts` starts. It answers one question at a time, and ends when its parent lets go. */
import { messageOf } from '../../core/errors.ts';
import { compileSchema, shortfallOf } from '../../core/matching/documents.ts';
import { problemOfContract } from '../../core/openapi/contract.ts';
import { judgeExchanges } from '../../core/openapi/judge-exchanges.ts';
import { detect } from './detect.ts';
import { match } from './match.ts';
import { mutationSites, parsesWith } from './mutation-sites.ts';
import { planStack } from './plan-stack.ts';
import { problemOfPattern } from './syntax-tree.ts';

function problemOfSchema(schema: object): string | null {
  try {
    compileSchema(schema);
    return null;
  } catch (error) {
    return messageOf(error);
  }
}

const operations = {
  match,
  detect,
  shortfallOf,
  mutationSites,
  parsesWith,
  problemOfPattern,
  problemOfSchema,
  planStack,
  problemOfContract,
  judgeExchanges,
};

export type Operations = typeof operations;
export type Question = { name: keyof Operations; args: unknown[] };
export type Answer = { value: unknown } | { error: string };

function answer({ name, args }: Question): Answer {
  try {
    return { value: Reflect.apply(operations[name], undefined, args) };
  } catch (error) {
    return { error: messageOf(error) };
  }
}

process.on('message', (question: Question) => process.send?.(answer(question)));
