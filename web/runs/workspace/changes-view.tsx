import { useQuery } from '@tanstack/react-query';
import { parsePatch } from 'diff';
import { X } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { Link } from 'wouter';
import { count } from '../../../core/render/figures.ts';
import type { Changes } from '../../../core/run-files.ts';
import { addressOf, useAddress } from '../../address.ts';
import { LinkButton } from '../../components/button.tsx';
import { DownloadButton } from '../../components/download-button.tsx';
import { EmptyState } from '../../components/empty-state.tsx';
import { Filters } from '../../components/fields.tsx';
import { Loaded } from '../../components/loaded.tsx';
import { useMore } from '../../components/use-more.tsx';
import { api } from '../../service/session.ts';
import type { RunViewProps } from '../run-page.tsx';
import { FileDiff, LineCounts } from './file-diff.tsx';
import { freshness, PartPicker, usePart } from './part-picker.tsx';

/** Files start closed once so many lines are on the page. */
const openLines = 1500;

export function ChangesView({ run, events }: RunViewProps): ReactNode {
  const address = useAddress();
  const { file: path } = address.params;
  const part = usePart();
  const changes = useQuery({
    queryKey: ['run-changes', run.id, run.endedAt, part, path],
    queryFn: () => api().changes(run.id, { ...part, path }),
    ...freshness(run, part),
  });
  const files = changes.data?.files ?? [];
  const total = (side: 'added' | 'removed'): number => files.reduce((sum, file) => sum + file[side], 0);
  return (
    <>
      <Filters>
        <PartPicker label="Changes of" run={run} events={events} />
        {part.turn && <Link href={addressOf(['runs', run.id, 'transcript'], { turn: part.turn })}>See the turn</Link>}
        {path && (
          <LinkButton kind="quiet" icon={X} href={address.with({ file: null })}>
            One file only
          </LinkButton>
        )}
        {files.length > 0 && (
          <span className="row pushed">
            <span className="muted">{count(files.length, 'file')}</span>
            <LineCounts added={total('added')} removed={total('removed')} />
            <DownloadButton path={['runs', run.id, 'diff']} query={part} name={`${run.id}.patch`}>
              Patch
            </DownloadButton>
          </span>
        )}
      </Filters>
      <Loaded query={changes}>
        {(data) =>
          files.length > 0 ? (
            <FileDiffs key={JSON.stringify([part, path])} changes={data} />
          ) : (
            <EmptyState title="No file changed">
              Paths that the task ignores, and the spec's own files, are no part of a diff.
            </EmptyState>
          )
        }
      </Loaded>
    </>
  );
}

export function FileDiffs({ changes: { files, patch } }: { changes: Changes }): ReactNode {
  // A file that became a link has two patches.
  const patches = useMemo(
    () =>
      Map.groupBy(parsePatch(patch), ({ isDelete, oldFileName, newFileName }) =>
        (isDelete ? oldFileName : newFileName)?.slice(2),
      ),
    [patch],
  );
  const [shown, more] = useMore(files, 200, 'file');
  let lines = 0;
  return (
    <div className="stack tight">
      {shown.map((file, index) => {
        const own = patches.get(file.path);
        lines += file.added + file.removed;
        return <FileDiff key={file.path} file={file} patches={own} startsOpen={index === 0 || lines <= openLines} />;
      })}
      {more}
    </div>
  );
}
