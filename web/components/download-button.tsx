import { useMutation } from '@tanstack/react-query';
import { Download } from 'lucide-react';
import type { ReactNode } from 'react';
import type { Query } from '../../api/clients/http.ts';
import { api } from '../service/session.ts';
import { Button } from './button.tsx';
import { FailureDialog } from './dialog.tsx';

interface Props {
  /** The route that gives the file. */
  path: string[];
  query?: Query;
  name: string;
  children: string;
}

export function DownloadButton({ path, query, name, children }: Props): ReactNode {
  const request = useMutation({ mutationFn: async () => download(name, await api().bytes(path, query)) });
  return (
    <>
      <Button icon={Download} busy={request.isPending} onClick={() => request.mutate()}>
        {children}
      </Button>
      <FailureDialog title={`${name} was not downloaded`} request={request} />
    </>
  );
}

/** A link cannot carry the token, so a file is fetched first and then handed to the browser. */
function download(name: string, content: BlobPart): void {
  const href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  Object.assign(document.createElement('a'), { href, download: name }).click();
  URL.revokeObjectURL(href);
}
