import type { ReactNode } from 'react';
import type { CheckRecord, TestOutcome } from '../../../core/check.ts';
import type { CheckDefinition } from '../../../core/checks/check-definition.ts';
import type { EventOf } from '../../../core/events.ts';
import { claimOutcomes, type TriedClaim } from '../../../core/findings/claim.ts';
import type { CheckedCandidate, JudgedProposal } from '../../../core/induction/candidates.ts';
import type { HttpExchange } from '../../../core/stack/outcome.ts';
import { Badge, type Tone } from '../../components/badge.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { Facts } from '../../components/facts.tsx';
import { Output } from '../../components/output.tsx';
import type { Column } from '../../components/table.tsx';
import { LongTable } from '../../report/long-table.tsx';
import { Json } from '../../text/json.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { factsOf } from '../facts-of.ts';

interface Props {
  check: CheckRecord;
  definition: CheckDefinition | undefined;
  /** None for a check that left no record. */
  event: EventOf<'check'> | undefined;
}

/** Why a check has its verdict. */
export function Evidence({ check, definition, event }: Props): ReactNode {
  const {
    output = '',
    cases = [],
    rewards = {},
    exchanges = [],
    claims = [],
    candidates = [],
    proposals = [],
    fix = {},
  } = event ?? {};
  const tests = Object.entries(check.tests ?? {}).flatMap(([outcome, number]) =>
    number > 0 ? `${number} ${outcome}` : [],
  );
  return (
    <>
      <Facts
        facts={[
          ['Verdict', check.detail],
          ['Reason', check.reason],
          ['Kind', [definition?.kind, check.category].filter(Boolean).join(', ')],
          ['Command', definition && 'run' in definition && <code key="run">{definition.run}</code>],
          ['Needs', definition?.needs.join(', ')],
          ['Tests', tests.join(', ')],
          ['Build', check.build],
          ['Read from', check.evidence && 'a log, which is easier to forge than a report'],
          [
            'Rewards',
            Object.entries(rewards)
              .map(([name, reward]) => `${name}: ${reward}`)
              .join(', '),
          ],
          ...factsOf(fix),
        ]}
      />
      {cases.length > 0 && <Cases cases={cases} />}
      {candidates.length > 0 && <LongTable label="Candidates" columns={candidateColumns} rows={candidates} />}
      {proposals.length > 0 && <LongTable label="Proposals" columns={proposalColumns} rows={proposals} />}
      {exchanges.map((exchange, index) => (
        <Exchange key={index} exchange={exchange} />
      ))}
      {claims.map((claim, index) => (
        <Claim key={index} claim={claim} />
      ))}
      {output.trim() !== '' && (
        <Disclosure summary="Log" startsOpen>
          <Output text={output} lines={20} fromEnd />
        </Disclosure>
      )}
      {definition && (
        <Disclosure summary="Definition">
          <Json text={JSON.stringify(definition)} />
        </Disclosure>
      )}
    </>
  );
}

type Case = [name: string, outcome: TestOutcome];

/** Worst first. */
const outcomeTones: Record<TestOutcome, Tone> = { errored: 'bad', failed: 'bad', skipped: 'warn', passed: 'good' };

const caseColumns: Column<Case>[] = [
  { title: 'Test', kind: 'text', cell: ([name]) => name },
  { title: 'Outcome', kind: 'number', cell: ([, outcome]) => <Badge tone={outcomeTones[outcome]}>{outcome}</Badge> },
];

function Cases({ cases }: { cases: readonly Case[] }): ReactNode {
  const worstFirst = Object.keys(outcomeTones).flatMap((wanted) => cases.filter(([, outcome]) => outcome === wanted));
  return <LongTable label="Tests" columns={caseColumns} rows={worstFirst} />;
}

const candidateColumns: Column<CheckedCandidate>[] = [
  { title: 'Candidate', cell: ({ path }) => <code>{path}</code> },
  { title: 'Training', kind: 'number', cell: ({ training }) => `${training.passed}/${training.total}` },
  {
    title: 'Outcome',
    cell: ({ isSolved }) => <Badge tone={isSolved ? 'good' : 'bad'}>{isSolved ? 'solved' : 'failed'}</Badge>,
  },
  { title: 'Flags', minor: true, cell: ({ flags }) => flags.join(', ') },
  { title: 'First failure', kind: 'text', cell: ({ detail }) => detail },
];

const proposalColumns: Column<JudgedProposal>[] = [
  { title: 'Proposal', cell: ({ path }) => <code>{path}</code> },
  { title: 'Problem', kind: 'text', cell: ({ problem }) => problem ?? 'none' },
];

function Exchange({ exchange: { method, path, status, request, response } }: { exchange: HttpExchange }): ReactNode {
  const summary = (
    <>
      <code className="clipped">{`${method} ${path}`}</code>
      <Badge tone={status === null || status >= 500 ? 'bad' : 'neutral'}>{status ?? 'no answer'}</Badge>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <Facts
        facts={[
          ['Sent', request && <Json key="sent" text={request} />],
          ['Got', response ? <Json key="got" text={response} /> : 'an empty body'],
        ]}
      />
    </Disclosure>
  );
}

function Claim({ claim: { outcome, severity, files, description, script } }: { claim: TriedClaim }): ReactNode {
  const summary = (
    <>
      <Badge tone={outcome === 'held' ? 'warn' : 'neutral'}>{outcome}</Badge>
      <span className="clipped">{`${severity}, in ${files.join(', ')}: ${claimOutcomes[outcome]}`}</span>
    </>
  );
  return (
    <Disclosure summary={summary}>
      <Markdown text={description} />
      <Output text={script} lines={20} />
    </Disclosure>
  );
}
