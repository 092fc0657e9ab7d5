import { type ReactNode, use } from 'react';
import { Link } from 'wouter';
import { addressOf } from '../address.ts';
import { Standalone } from './standalone.ts';

/** Only text in a file, whose reader may have no way to the service. */
export function RunLink({ id, children = <code>{id}</code> }: { id: string; children?: ReactNode }): ReactNode {
  return use(Standalone) ? children : <Link href={addressOf(['runs', id])}>{children}</Link>;
}
