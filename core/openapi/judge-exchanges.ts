import { messageOf } from '../errors.ts';
import { type Finding, failure } from '../matching/findings.ts';
import { quote } from '../parse.ts';
import { count } from '../render/figures.ts';
import type { HttpExchange } from '../stack/outcome.ts';
import { Contract } from './contract.ts';
import { type Operation, operationFor, readApiDocument, shapeOf } from './document.ts';

export type OwnDocument = { path: string } & ({ text: string } | { problem: string });

/** The verdict of an `openapi` check. `own` is null where the submission need have no document. */
export function judgeExchanges(
  contractText: string,
  own: readonly OwnDocument[] | null,
  exchanges: readonly HttpExchange[],
): Finding {
  const contract = new Contract(contractText);
  const { declared, unread } = declarationsOf(own ?? []);
  const breaches: string[] = [];
  const omissions: string[] = [];
  for (const exchange of exchanges) {
    const { method, path, status, response } = exchange;
    const operation = operationFor(contract.document, method, path);
    if (!operation) {
      breaches.push(`the contract has no ${method} ${quote(path)}`);
      continue;
    }
    const call = `${method} ${operation.template}`;
    if (status === null) {
      breaches.push(`${call} got no answer: ${response}`);
      continue;
    }
    const breach = contract.breachOf(operation, exchange);
    if (breach) breaches.push(`${call} answered ${status}, ${breach}`);
    if (own && !declared.has(keyOf(operation, String(status))))
      omissions.push(`the submission's own document does not declare ${status} for ${call}`);
  }
  // A file that only shares the name of a document does no harm, unless something is missing.
  const problems = [...breaches, ...(omissions.length > 0 ? unread : []), ...omissions];
  if (problems.length > 0) return failure(problems);
  const against = own ? "the contract and the submission's own document" : 'the contract';
  return { status: 'PASS', detail: `${count(exchanges.length, 'exchange')} kept to ${against}` };
}

/** Each service may have a document of its own, so they count together. */
function declarationsOf(documents: readonly OwnDocument[]): { declared: Set<string>; unread: string[] } {
  const declared = new Set<string>();
  const unread: string[] = [];
  for (const document of documents) {
    try {
      if ('problem' in document) throw new Error(document.problem);
      for (const operation of readApiDocument(document.text).operations) {
        for (const status of Object.keys(operation.responses)) declared.add(keyOf(operation, status));
      }
    } catch (error) {
      unread.push(`${quote(document.path)} ${messageOf(error)}`);
    }
  }
  return { declared, unread };
}

function keyOf({ method, template }: Operation, status: string): string {
  return `${method} ${shapeOf(template)} ${status}`;
}
