import './disclosure.css';
import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

interface Props {
  summary: ReactNode;
  startsOpen?: boolean;
  onToggle?(isOpen: boolean): void;
  /** For one of a list that fills a panel. */
  asRow?: boolean;
  /** Renders its content while it is closed too, for a file that has no script. */
  eager?: boolean;
  children: ReactNode;
}

/** Its content is rendered only while it is open, so a long list of these stays quick. */
export function Disclosure({ summary, startsOpen = false, onToggle, asRow, eager, children }: Props): ReactNode {
  const [isOpen, setOpen] = useState(startsOpen);
  const toggled = (open: boolean): void => {
    if (open !== isOpen) onToggle?.(open);
    setOpen(open);
  };
  return (
    <details
      className="disclosure"
      open={isOpen}
      data-row={asRow}
      onToggle={({ currentTarget }) => toggled(currentTarget.open)}
    >
      <summary>
        <ChevronRight />
        {summary}
      </summary>
      {(isOpen || eager) && <div className="stack tight">{children}</div>}
    </details>
  );
}
