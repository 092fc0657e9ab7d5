import './workspace.css';
import { useQuery } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { useAddress } from '../../address.ts';
import { EmptyState } from '../../components/empty-state.tsx';
import { Filters, TextField } from '../../components/fields.tsx';
import { Loaded } from '../../components/loaded.tsx';
import { api } from '../../service/session.ts';
import type { RunViewProps } from '../run-page.tsx';
import { FileTree } from './file-tree.tsx';
import { FileViewer } from './file-viewer.tsx';
import { freshness, PartPicker, usePart } from './part-picker.tsx';

export function FilesView({ run, events }: RunViewProps): ReactNode {
  const address = useAddress();
  const { path, search = '' } = address.params;
  const part = usePart();
  const files = useQuery({
    queryKey: ['run-files', run.id, run.endedAt, part],
    queryFn: () => api().files(run.id, part),
    ...freshness(run, part),
  });
  return (
    <>
      <Filters>
        <TextField label="Find a path" type="search" value={search} onChange={(search) => address.set({ search })} />
        <PartPicker label="After" run={run} events={events} />
      </Filters>
      <Loaded query={files}>
        {({ items }) => {
          if (items.length === 0)
            return (
              <EmptyState title="No files">
                The workspace shows here from the start of the agent's first session.
              </EmptyState>
            );
          const file =
            items.find((each) => (path ? each.path === path : /^readme\.md$/i.test(each.path))) ??
            (path ? undefined : items[0]);
          return (
            <div className="files-view">
              <FileTree files={items} search={search} current={file?.path} />
              {file ? (
                <FileViewer key={file.path} run={run} part={part} file={file} />
              ) : (
                <EmptyState title={`There is no ${path} at this point`}>
                  Choose another file, or another part of the run.
                </EmptyState>
              )}
            </div>
          );
        }}
      </Loaded>
    </>
  );
}
