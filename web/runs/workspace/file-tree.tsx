import { File, FileSymlink } from 'lucide-react';
import { type ReactNode, useMemo } from 'react';
import { Link } from 'wouter';
import type { WorkspaceFile } from '../../../core/run-files.ts';
import { useAddress } from '../../address.ts';
import { Disclosure } from '../../components/disclosure.tsx';
import { useMore } from '../../components/use-more.tsx';

interface Props {
  files: readonly WorkspaceFile[];
  current: string | undefined;
}

/** A search lists its matches by their whole paths. */
export function FileTree({ files, search, current }: Props & { search: string }): ReactNode {
  const matches = useMemo(
    () => files.filter(({ path }) => path.toLowerCase().includes(search.toLowerCase())),
    [files, search],
  );
  return (
    <nav className="panel file-tree" aria-label="Files">
      {matches.length === 0 && <p className="muted">No path matches.</p>}
      <Folder files={matches} prefix="" current={current} isFlat={search !== ''} />
    </nav>
  );
}

function Folder({ files, prefix, current, isFlat }: Props & { prefix: string; isFlat?: boolean }): ReactNode {
  const address = useAddress();
  // A folder's name here ends in its slash.
  const children = useMemo(() => {
    const nameOf = ({ path }: WorkspaceFile): string =>
      path.slice(prefix.length, isFlat ? undefined : path.indexOf('/', prefix.length) + 1 || undefined);
    return [...Map.groupBy(files, nameOf)].sort(([a], [b]) => Number(b.endsWith('/')) - Number(a.endsWith('/')));
  }, [files, prefix, isFlat]);
  const [shown, more] = useMore(children, 300, 'name');
  return (
    <ul>
      {shown.map(([name, inside]) => {
        const path = prefix + name;
        return name.endsWith('/') ? (
          <li key={name}>
            <Disclosure
              summary={<span className="clipped">{name.slice(0, -1)}</span>}
              startsOpen={current?.startsWith(path)}
            >
              <Folder files={inside} prefix={path} current={current} />
            </Disclosure>
          </li>
        ) : (
          <li key={name} data-row>
            <Link href={address.with({ path })} title={path} aria-current={path === current ? 'page' : undefined}>
              {inside[0]?.kind === 'link' ? <FileSymlink /> : <File />}
              <span className="clipped">{name}</span>
            </Link>
          </li>
        );
      })}
      {more && <li>{more}</li>}
    </ul>
  );
}
