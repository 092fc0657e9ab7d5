import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { formatBytes, limits } from '../../../core/limits.ts';
import type { Run } from '../../../core/run.ts';
import type { WorkPart, WorkspaceFile } from '../../../core/run-files.ts';
import { useAddress } from '../../address.ts';
import { DownloadButton } from '../../components/download-button.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { CheckField } from '../../components/fields.tsx';
import { Loaded } from '../../components/loaded.tsx';
import { Panel } from '../../components/page.tsx';
import { useMore } from '../../components/use-more.tsx';
import { api } from '../../service/session.ts';
import { Json } from '../../text/json.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { freshness } from './part-picker.tsx';

const formats: [RegExp, (props: { text: string }) => ReactNode][] = [
  [/\.(md|markdown)$/i, Markdown],
  [/\.json$/i, Json],
  [/\.(jsonl|ndjson)$/i, JsonLines],
];

export function FileViewer({
  run,
  part,
  file: { path, kind, bytes },
}: {
  run: Run;
  part: WorkPart;
  file: WorkspaceFile;
}): ReactNode {
  const address = useAddress();
  const query = { ...part, path };
  const isTooLarge = bytes > limits.fileShownBytes;
  const content = useQuery({
    queryKey: ['run-file', run.id, run.endedAt, query],
    queryFn: async () => new TextDecoder().decode(await api().file(run.id, query)),
    enabled: !isTooLarge,
    ...freshness(run, part),
  });
  const [, Formatted] = formats.find(([names]) => names.test(path)) ?? [];
  const isRaw = Boolean(address.params.raw);
  const actions = (
    <>
      {formatBytes(bytes)}
      {Formatted && (
        <CheckField label="Source" value={isRaw} onChange={(raw) => address.set({ raw: raw ? 1 : null })} />
      )}
      <DownloadButton path={['runs', run.id, 'file']} query={query} name={path.slice(path.lastIndexOf('/') + 1)}>
        Download
      </DownloadButton>
    </>
  );
  const show = (text: string): ReactNode => {
    if (kind === 'link') return <EmptyState title="A link">It points to {text}</EmptyState>;
    if (text === '') return <EmptyState title="An empty file" />;
    if (text.includes('\0')) return <EmptyState title="A binary file">Download it to open it.</EmptyState>;
    return Formatted && !isRaw ? <Formatted text={text} /> : <Source text={text} />;
  };
  return (
    <Panel title={path} actions={actions}>
      {isTooLarge ? (
        <EmptyState title="Too large to show">Download it to open it.</EmptyState>
      ) : (
        <Loaded query={content}>{show}</Loaded>
      )}
    </Panel>
  );
}

function linesIn(text: string): string[] {
  return text.replace(/\r?\n$/, '').split(/\r?\n/);
}

function Source({ text }: { text: string }): ReactNode {
  const [lines, more] = useMore(linesIn(text), 2000, 'line');
  return (
    <div className="lines mono">
      {lines.map((line, index) => (
        <div key={index}>
          <span>{index + 1}</span>
          <span>{line}</span>
        </div>
      ))}
      {more}
    </div>
  );
}

function JsonLines({ text }: { text: string }): ReactNode {
  const [lines, more] = useMore(linesIn(text), 100, 'line');
  return (
    <div className="lines records mono">
      {lines.map((line, index) => (
        <div key={index}>
          <span>{index + 1}</span>
          <Json text={line} />
        </div>
      ))}
      {more}
    </div>
  );
}
