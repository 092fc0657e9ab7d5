import './report.css';
import type { ReactNode } from 'react';
import type { Block, Document, Table as TableBlock } from '../../core/render/document.ts';
import { Panel } from '../components/page.tsx';
import type { Column } from '../components/table.tsx';
import { LongTable } from './long-table.tsx';
import { RunLink } from './run-link.tsx';

/** A column with a longer cell than this wraps. */
const longestUnwrapped = 36;

/** The sections that the terminal and Markdown have, each as a panel. */
export function Sections({ document }: { document: Document }): ReactNode {
  const starts = document.flatMap((block, at) => (block.kind === 'heading' ? { title: block.text, at } : []));
  return starts.map(({ title, at }, index) => (
    <Panel key={at} title={title} flush>
      <div className="blocks">
        {document.slice(at + 1, starts[index + 1]?.at).map((block, place) => (
          <Shown key={place} block={block} section={title} />
        ))}
      </div>
    </Panel>
  ));
}

function Shown({ block, section }: { block: Block; section: string }): ReactNode {
  if (block.kind === 'table') return <LongTable label={section} columns={columnsOf(block)} rows={block.rows} />;
  return block.kind === 'list' ? <Sentences items={block.items} /> : <p>{block.text}</p>;
}

function columnsOf({ columns, rows }: TableBlock): Column<readonly string[]>[] {
  return columns.map(({ title, align }, at) => {
    const isLong = rows.some((row) => (row[at] ?? '').length > longestUnwrapped);
    return {
      title,
      kind: align === 'right' ? 'number' : isLong ? 'text' : undefined,
      cell: ({ [at]: text }) => (title === 'Run' && align === 'left' && text ? <RunLink id={text} /> : text),
    };
  });
}

export function Sentences({ items }: { items: readonly string[] }): ReactNode {
  return (
    items.length > 0 && (
      <ul className="sentences">
        {[...new Set(items)].map((item) => (
          <li key={item}>{item}</li>
        ))}
      </ul>
    )
  );
}

export function Warnings({ warnings }: { warnings: readonly string[] }): ReactNode {
  return (
    warnings.length > 0 && (
      <section className="warnings" data-tone="warn" aria-label="Warnings">
        <strong className="toned">{warnings.length > 1 ? 'Warnings' : 'Warning'}</strong>
        <Sentences items={warnings} />
      </section>
    )
  );
}
