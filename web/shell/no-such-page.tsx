import type { ReactNode } from 'react';
import { LinkButton } from '../components/button.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { Page } from '../components/page.tsx';

export function NoSuchPage(): ReactNode {
  return (
    <Page title="No such page">
      <EmptyState title="Nothing is at this address" action={<LinkButton href="/runs">Go to the runs</LinkButton>}>
        Check the link for a missing or extra part.
      </EmptyState>
    </Page>
  );
}
