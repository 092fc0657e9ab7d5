import './workspace.css';
import type { StructuredPatch } from 'diff';
import type { ReactNode } from 'react';
import { Link } from 'wouter';
import { whole } from '../../../core/render/figures.ts';
import type { Changes } from '../../../core/run-files.ts';
import { useAddress } from '../../address.ts';
import { Badge } from '../../components/badge.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { useMore } from '../../components/use-more.tsx';

interface Props {
  file: Changes['files'][number];
  /** None if the patch was cut short before it. */
  patches: StructuredPatch[] | undefined;
  startsOpen: boolean;
}

export function FileDiff({ file: { path, added, removed }, patches, startsOpen }: Props): ReactNode {
  const address = useAddress();
  const [{ isCreate, isDelete, isBinary, oldMode, newMode } = {} as Partial<StructuredPatch>, second] = patches ?? [];
  const kinds = [
    second ? 'replaced' : (isCreate && 'new') || (isDelete && 'deleted'),
    isBinary && 'binary',
    oldMode && newMode && `mode ${oldMode.slice(-3)} to ${newMode.slice(-3)}`,
  ];
  const summary = (
    <>
      <code className="clipped">{path}</code>
      {kinds.map((kind) => kind && <Badge key={kind}>{kind}</Badge>)}
      <LineCounts added={added} removed={removed} />
    </>
  );
  return (
    <div className="panel file-diff">
      <Disclosure asRow summary={summary} startsOpen={startsOpen}>
        {patches ? (
          <Lines patches={patches} />
        ) : address.params.file ? (
          <p className="muted">Its diff is too large to show. Download the patch.</p>
        ) : (
          <p className="muted">
            The patch is too large to show at once.{' '}
            <Link href={address.with({ file: path })}>Show this file alone</Link>
          </p>
        )}
      </Disclosure>
    </div>
  );
}

export function LineCounts({ added, removed }: { added: number; removed: number }): ReactNode {
  return (
    <code className="line-counts">
      <span className="toned" data-tone="good">{`+${whole(added)}`}</span>{' '}
      <span className="toned" data-tone="bad">{`−${whole(removed)}`}</span>
    </code>
  );
}

interface Line {
  text: string;
  before?: number;
  after?: number;
}

function linesOf({ hunks }: StructuredPatch): Line[] {
  return hunks.flatMap(({ oldStart, newStart, lines }, index) => {
    let [before, after] = [oldStart, newStart];
    const numbered = lines.map((text) => ({
      text,
      before: /^[ -]/.test(text) ? before++ : undefined,
      after: /^[ +]/.test(text) ? after++ : undefined,
    }));
    return index === 0 ? numbered : [{ text: '' }, ...numbered];
  });
}

const tones: Record<string, string> = { '+': 'good', '-': 'bad', '': 'neutral' };

function Lines({ patches }: { patches: StructuredPatch[] }): ReactNode {
  const [lines, more] = useMore(patches.flatMap(linesOf), 2000, 'line');
  if (lines.length === 0) return <p className="muted">No line of text changed.</p>;
  return (
    <div className="lines mono">
      {lines.map(({ text, before, after }, index) => (
        <div key={index} data-tone={tones[text.charAt(0)]}>
          <span>{before}</span>
          <span>{after}</span>
          <span>{text || '⋯'}</span>
        </div>
      ))}
      {more}
    </div>
  );
}
