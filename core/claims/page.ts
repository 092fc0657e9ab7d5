import { count, whole } from '../render/figures.ts';
import { html, type Markup } from '../render/html.ts';
import { type EvaluatedClaim, type Evaluation, remarksOn } from './evaluate.ts';
import { pageStyle } from './page-style.ts';
import { tally } from './summary.ts';

const withheld = { 'in review': 'In review', draft: 'Drafts', rejected: 'Rejected' };

/** One HTML file. Unless it is for review, it has no word of a claim that is not approved. */
export function claimsPage({ title, claims, reports }: Evaluation, { forReview = false } = {}): string {
  const having = (status: string): EvaluatedClaim[] => claims.filter((claim) => claim.status === status);
  const results = having('approved');
  const cited = reports.filter(({ key }) => (forReview ? claims : results).some(({ report }) => report === key));
  const others = Object.entries(withheld).map(([status, heading]) =>
    section(`${heading}: not results`, having(status).map(claimCard)),
  );
  return html`<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<meta name="viewport" content="width=device-width, initial-scale=1">
<link rel="icon" href="data:,">
<title>${title}</title>
${pageStyle}
</head>
<body>
<main>
<header>
<h1>${title}</h1>
<p>${tally(claims)}</p>
${forReview && html`<p class="notice">This copy is for review. It also shows claims that are not approved.</p>`}
</header>
${section('Results', results.length > 0 ? results.map(claimCard) : [html`<p class="empty">No claim is approved.</p>`])}
${forReview && others}
${section('Data', cited.map(reportCard))}
<footer>Made by Proctor. Each figure is read from its report, and a result was approved for that very report.</footer>
</main>
</body>
</html>
`.source;
}

function section(heading: string, content: readonly Markup[]): Markup | false {
  return content.length > 0 && html`<section>\n<h2>${heading}</h2>\n${content}</section>`;
}

function claimCard(claim: EvaluatedClaim): Markup {
  const { id, text, status, report, figure, value, formatted, condition, holds, note } = claim;
  const isResult = status === 'approved';
  const remarks = remarksOn(claim).map((remark) => `${remark.charAt(0).toUpperCase()}${remark.slice(1)}.`);
  return html`<article class="claim ${isResult ? 'result' : 'withheld'}" id="claim-${id}">
<p class="value">${formatted}</p>
<div>
<h3 dir="auto">${text}</h3>
${facts({
  Figure: html`<code>${figure}</code>${value !== null && html` = ${[value].flat().join(' to ')}`}`,
  Condition: condition && `${holds ? 'Holds' : 'Fails'}: ${condition}`,
  Report: html`<a href="#report-${report}">${report}</a>`,
  Claim: !isResult && html`<code>${id}</code>`,
  Note: !isResult && note,
})}
${list('remarks', remarks)}
</div>
</article>
`;
}

function reportCard({ key, id, name, final, ledger, digest, warnings }: Evaluation['reports'][number]): Markup {
  return html`<article id="report-${key}">
<h3>${key}</h3>
${facts({
  Source: html`${name}${id && html`, <code>${id}</code>`}`,
  Runs: `${whole(ledger.scored)} scored, of ${count(ledger.planned, 'planned run')}${final ? '' : '; not final'}`,
  Digest: html`<code>${digest}</code>`,
})}
${list('warnings', warnings)}
</article>
`;
}

function facts(entries: Record<string, Markup | string | null | false>): Markup {
  return html`<dl>${Object.entries(entries).map(([term, fact]) => fact && html`<dt>${term}</dt><dd>${fact}</dd>`)}</dl>`;
}

function list(kind: string, items: readonly string[]): Markup | false {
  return items.length > 0 && html`<ul class="${kind}">${items.map((item) => html`<li>${item}</li>`)}</ul>`;
}
