import type { ReactNode } from 'react';
import { Page } from '../components/page.tsx';
import { Tabs } from '../components/tabs.tsx';
import { ComparePlans } from './compare-plans.tsx';
import { CompareSets } from './compare-sets.tsx';

export function ComparePage({ params: { tab } }: { params: { tab?: string } }): ReactNode {
  const isPlans = tab === 'plans';
  const tabs = [
    { title: 'Sets of runs', href: '/compare', isCurrent: !isPlans },
    { title: 'Plans', href: '/compare/plans', isCurrent: isPlans },
  ];
  return (
    <Page title="Compare">
      <Tabs label="What to compare" tabs={tabs} />
      {isPlans ? <ComparePlans /> : <CompareSets />}
    </Page>
  );
}
