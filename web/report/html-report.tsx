import { renderToStaticMarkup } from 'react-dom/server';
import type { ExperimentReport } from '../../core/experiments/report.ts';
import { Page } from '../components/page.tsx';
import { drawToElements } from './draw-to-elements.ts';
import { Evidence } from './evidence.tsx';
import { Flipped } from './flipped.tsx';
import { Standalone } from './standalone.ts';
import { Study } from './studies/study.tsx';
import { Verdict } from './verdict.tsx';

const styles = import.meta.glob<string>(['../styles/{tokens,base}.css', '../components/*.css', './*.css'], {
  query: '?inline',
  import: 'default',
  eager: true,
});

/** The empty icon keeps a browser from asking for one. */
const policy = "default-src 'none'; style-src 'unsafe-inline'; img-src data:";

/** A report as one file with no script, made of the dashboard's own components. It is built to run in Node. */
export function htmlReport(report: ExperimentReport): string {
  const page = (
    <html lang="en">
      <head>
        <meta charSet="utf-8" />
        <meta httpEquiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <link rel="icon" href="data:," />
        <title>{`${report.name} · Proctor`}</title>
        <style>{Object.values(styles).join('\n')}</style>
      </head>
      <body>
        <main className="standalone">
          <Standalone value={drawToElements}>
            <Page title={report.name} summary="A report by Proctor, which benchmarks coding agents.">
              <Verdict report={report} />
              {report.study && <Study findings={report.study} />}
              <Flipped report={report} />
              <Evidence report={report} />
            </Page>
          </Standalone>
        </main>
      </body>
    </html>
  );
  return `<!doctype html>\n${renderToStaticMarkup(page)}\n`;
}
