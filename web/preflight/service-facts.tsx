import type { ReactNode } from 'react';
import { Facts } from '../components/facts.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Panel } from '../components/page.tsx';
import { useService } from '../service/use-service.ts';
import { Workers } from './workers.tsx';

export function ServiceFacts(): ReactNode {
  return (
    <Loaded query={useService()}>
      {({ version, home, background, temporal, database, sandbox, concurrency, unfinishedRuns, workers }) => (
        <>
          <Workers workers={workers} />
          <Panel title="The service">
            <Facts
              facts={[
                ['Version', version],
                ['Data folder', <code key="home">{home}</code>],
                ['Started', background ? 'by a command, so it exits when idle' : 'with serve'],
                ['Database', database],
                ['Temporal', `${temporal.address}, namespace ${temporal.namespace}`],
                [
                  'Temporal UI',
                  temporal.uiUrl && (
                    <a key="ui" href={temporal.uiUrl} target="_blank" rel="noreferrer">
                      {temporal.uiUrl}
                    </a>
                  ),
                ],
                ['Sandbox', sandbox],
                ['Runs', `${unfinishedRuns} unfinished, ${concurrency} at once`],
              ]}
            />
          </Panel>
        </>
      )}
    </Loaded>
  );
}
