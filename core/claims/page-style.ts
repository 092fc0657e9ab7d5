import { html } from '../render/html.ts';

export const pageStyle = html`<style>
:root {
  color-scheme: light dark;
  --page: #f7f7f4; --card: #fff; --ink: #1c1f23; --soft: #5a626c; --line: #dfe1dd;
  --good: #17694a; --wait: #8a5a00; --bad: #ab2f2a;
}
@media screen and (prefers-color-scheme: dark) {
  :root {
    --page: #15171a; --card: #1d2024; --ink: #e8e9eb; --soft: #a0a7b0; --line: #33383e;
    --good: #6ccfa2; --wait: #e3b55b; --bad: #f2908a;
  }
}
* { box-sizing: border-box; }
body { margin: 0; background: var(--page); color: var(--ink); font: 16px/1.5 system-ui, sans-serif; }
main { max-width: 54rem; margin: 0 auto; padding: 3rem 1.25rem 4rem; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 2rem; line-height: 1.2; letter-spacing: -0.02em; }
h2 { margin: 2.5rem 0 0.75rem; color: var(--soft); font-size: 0.8rem; letter-spacing: 0.08em; text-transform: uppercase; }
h3 { margin: 0; font-size: 1.1rem; font-weight: 550; line-height: 1.4; }
p { margin: 0.5rem 0 0; }
a { color: inherit; text-underline-offset: 0.15em; }
code { font: 0.93em ui-monospace, monospace; }
header p, footer, .empty { color: var(--soft); }
footer { margin-top: 2.5rem; font-size: 0.85rem; }
article {
  margin-top: 0.75rem; padding: 1.1rem 1.25rem; break-inside: avoid;
  background: var(--card); border: 1px solid var(--line); border-radius: 8px;
}
article:target { border-color: var(--ink); }
.claim { display: grid; grid-template-columns: 11rem minmax(0, 1fr); gap: 0.5rem 1.5rem; }
.value { margin: 0; font-size: 1.5rem; font-weight: 650; line-height: 1.15; font-variant-numeric: tabular-nums; }
.result .value { color: var(--good); }
.withheld { background: none; border-style: dashed; }
.withheld .value { color: var(--soft); font-weight: 450; }
dl { display: grid; grid-template-columns: 5.5rem minmax(0, 1fr); gap: 0.1rem 0.5rem; margin: 0.7rem 0 0; font-size: 0.85rem; }
dt { color: var(--soft); }
dd { margin: 0; }
ul { margin: 0.7rem 0 0; padding-left: 1.1rem; font-size: 0.85rem; }
.remarks { color: var(--bad); }
.warnings, .notice { color: var(--wait); }
.notice { font-weight: 600; }
@media (max-width: 36rem) { .claim { grid-template-columns: minmax(0, 1fr); } }
</style>`;
