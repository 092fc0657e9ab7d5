import { expect, test } from 'vitest';
import { claimsPage } from '../../../core/claims/page.ts';
import { approved, claim, evaluated, report } from './claims-bed.ts';

const saying = (text: string, more = {}) => ({ ...claim, text, ...more });
const evaluation = evaluated({
  a: { ...approved(saying('Stands.')), note: 'Private.' },
  b: { ...approved(saying('Was approved.')), text: 'Lapsed.' },
  c: saying('Waits.', { status: 'in review' }),
  d: saying('Early.'),
  e: saying('Wrong.', { status: 'rejected', note: 'Because.' }),
});
const texts = (page: string) => page.match(/Stands|Private|Lapsed|Waits|Early|Wrong|Because/g);

test('only approved claims are published, and the others are counted', () => {
  const page = claimsPage(evaluation);
  expect(texts(page)).toEqual(['Stands']);
  expect(page).toContain('5 claims: 1 approved, 2 in review, 1 draft, 1 rejected.');
});

test('a copy for review keeps the others apart from the results', () => {
  const sections = claimsPage(evaluation, { forReview: true }).split('<section>').slice(1, -1);
  expect(sections.map(texts)).toEqual([['Stands'], ['Lapsed', 'Waits'], ['Early'], ['Wrong', 'Because']]);
  expect(sections[1]).toContain('The claim has changed since it was approved.');
});

test('text from the file and from the report stays text', () => {
  const pageWith = (text: string) => {
    const content = { ...report, id: text, name: text, warnings: [text], [text]: text };
    const one = { text, figure: `[${JSON.stringify(text)}]`, expect: { equals: text } };
    const claims = { a: approved(one, content), b: { ...one, note: text } };
    return claimsPage(evaluated(claims, content, { title: text }), { forReview: true });
  };
  const tags = (page: string) => page.match(/<[^>]*>/g);
  const page = pageWith(`</title><b class="x" id='y'>&amp;\u202e`);

  expect(tags(page)).toEqual(tags(pageWith('plain')));
  expect(page).toContain('&#60;b class=&#34;x&#34; id=&#39;y&#39;&#62;&#38;amp;\\u202e');
});

test('the page has no script, and refers to nothing outside itself', () => {
  expect(claimsPage(evaluation, { forReview: true })).not.toMatch(/<script|src=|url\(|@import|href="(?!#|data:)/);
});
