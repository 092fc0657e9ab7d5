import { ChevronRight, ChevronsLeft } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAddress } from '../address.ts';
import { LinkButton } from './button.tsx';

/** For a list whose view passes the address's `after` to the API. `next` is that of the page it got. */
export function Pager({ next }: { next: string | null }): ReactNode {
  const address = useAddress();
  if (!address.params.after && next === null) return null;
  return (
    <nav className="row" aria-label="Pages" onClickCapture={() => scrollTo(0, 0)}>
      {address.params.after && (
        <LinkButton href={address.with({ after: null })} icon={ChevronsLeft}>
          Newest
        </LinkButton>
      )}
      {next !== null && (
        <LinkButton href={address.with({ after: next })}>
          Older <ChevronRight />
        </LinkButton>
      )}
    </nav>
  );
}
