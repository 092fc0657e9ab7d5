import { X } from 'lucide-react';
import type { ReactNode } from 'react';
import { useAddress } from '../address.ts';
import { LinkButton } from './button.tsx';
import { Filters, type Option, SelectField } from './fields.tsx';

interface Props {
  /** By the name of each one's parameter in the address. */
  choices: Record<string, [label: string, options: readonly Option[]]>;
  isFiltered: boolean;
  /** Fields that come before them. */
  children?: ReactNode;
}

/** Narrows a list through its address, and goes back to its first page. */
export function ListFilters({ choices, isFiltered, children }: Props): ReactNode {
  const address = useAddress();
  return (
    <Filters>
      {children}
      {Object.entries(choices).map(([name, [label, options]]) => (
        <SelectField
          key={name}
          label={label}
          options={[['', 'Any'], ...options]}
          value={address.params[name] ?? ''}
          onChange={(value) => address.set({ [name]: value, after: null })}
        />
      ))}
      {isFiltered && (
        <LinkButton kind="quiet" icon={X} href={location.pathname}>
          Clear
        </LinkButton>
      )}
    </Filters>
  );
}
