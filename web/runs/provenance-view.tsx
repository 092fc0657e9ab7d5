import type { ReactNode } from 'react';
import { describeRelaunches } from '../../core/agents/describe.ts';
import { dollars, seconds, whole } from '../../core/render/figures.ts';
import type { Usage } from '../../core/usage.ts';
import { DownloadButton } from '../components/download-button.tsx';
import { type Fact, Facts } from '../components/facts.tsx';
import { Panel } from '../components/page.tsx';
import { type Column, Table } from '../components/table.tsx';
import { formatTime } from '../components/time.tsx';
import { Json } from '../text/json.tsx';
import { factsOf } from './facts-of.ts';
import type { RunViewProps } from './run-page.tsx';

const usageColumns: Column<[string, Usage]>[] = [
  { title: 'Role', cell: ([role]) => role },
  { title: 'Calls', kind: 'number', cell: ([, { calls }]) => whole(calls) },
  { title: 'Input', kind: 'number', cell: ([, { inputTokens }]) => whole(inputTokens) ?? 'unknown' },
  { title: 'Cached', kind: 'number', minor: true, cell: ([, { cachedTokens }]) => whole(cachedTokens) ?? 'unknown' },
  { title: 'Output', kind: 'number', cell: ([, { outputTokens }]) => whole(outputTokens) ?? 'unknown' },
  { title: 'Time', kind: 'number', minor: true, cell: ([, { workingSeconds }]) => seconds(workingSeconds) },
  { title: 'Cost', kind: 'number', cell: ([, { usd }]) => dollars(usd) ?? 'unknown' },
];

export function ProvenanceView({ run, events }: RunViewProps): ReactNode {
  const { id, task, usage, endedAt } = run;
  const {
    judge,
    provider,
    baseUrl,
    wire,
    model,
    servedModel,
    scripted,
    contextWindow,
    quantization,
    prices,
    ...others
  } = run.provenance;
  const { proctorVersion, harnessVersion, oracleVersion, ...sandbox } = others;
  const asked = { provider, baseUrl, wire, model, servedModel, scripted, contextWindow, quantization, prices };
  const hashes = { Run: id, 'Task digest': task.digest, 'Set-up': run.setup, Key: run.key };
  const times = { Created: run.createdAt, Started: run.startedAt, Ended: endedAt, Imported: run.importedAt };
  const identity: Fact[] = [
    ...Object.entries(hashes).map(([name, hash]): Fact => [name, <code key={name}>{hash}</code>]),
    ...Object.entries(times).map(([name, at]): Fact => [name, at && formatTime(at)]),
    ['Pools with like runs', run.poolable ? 'yes' : 'no'],
    ['Assisted by', run.assisted.join(', ') || 'nothing'],
    ['Relaunched', describeRelaunches(run.relaunches)],
    ...factsOf({
      restarts: run.restarts,
      invalidToolCalls: run.invalidToolCalls,
      proctorVersion,
      harnessVersion,
      oracleVersion,
    }),
  ];
  return (
    <div className="columns">
      <div className="stack">
        <Panel title="Run">
          <Facts facts={identity} />
        </Panel>
        {model !== null && (
          <Panel title="Model">
            <Facts facts={factsOf(asked)} />
          </Panel>
        )}
        {judge && (
          <Panel title="Judge's model">
            <Facts facts={factsOf(judge)} />
          </Panel>
        )}
        <Panel title="Sandbox">
          <Facts facts={factsOf(sandbox)} />
        </Panel>
      </div>
      <div className="stack">
        <Panel title="Usage" flush>
          <Table
            label="Usage by role"
            columns={usageColumns}
            rows={[...Object.entries(usage.byRole), ['all', usage]]}
          />
        </Panel>
        <Panel title="Downloads">
          <div className="row">
            {endedAt && (
              <DownloadButton path={['runs', id, 'export']} name={`${id}.tar.gz`}>
                Result folder
              </DownloadButton>
            )}
            <DownloadButton path={['runs', id, 'trajectory']} name={`${id}.atif.json`}>
              Trajectory
            </DownloadButton>
            {events.some(({ type }) => type === 'collected') && (
              <DownloadButton path={['runs', id, 'artifacts']} name={`${id}.artifacts.tar`}>
                Artifacts
              </DownloadButton>
            )}
          </div>
        </Panel>
        <Panel title="Spec, as resolved">
          <Json text={JSON.stringify(run.spec)} />
        </Panel>
      </div>
    </div>
  );
}
