import { XMLParser, XMLValidator } from 'fast-xml-parser';
import type { TestOutcome } from '../check.ts';
import { isScriptPath, type TestCase } from './test-case.ts';

interface Element {
  tag: string;
  attributes: Record<string, string>;
  children: ParsedNode[];
}

/** The parser's ordered form: the tag is the key of the children, and `:@` is the key of the attributes. */
type ParsedNode = Record<string, unknown>;

// Entities are left alone so that those a report declares are never expanded; `unescapeXml` reads the built-in ones.
const parser = new XMLParser({
  preserveOrder: true,
  ignoreAttributes: false,
  attributeNamePrefix: '',
  ignoreDeclaration: true,
  ignorePiTags: true,
  parseTagValue: false,
  processEntities: false,
  trimValues: false,
});

const builtInEntities: Record<string, string> = { amp: '&', lt: '<', gt: '>', quot: '"', apos: "'" };

/** Every test case of a JUnit XML report. Throws, with the reason, for a cut-off file or another kind of XML. */
export function parseJunit(xml: string): TestCase[] {
  const validity = XMLValidator.validate(xml);
  if (validity !== true) throw new Error(`it is cut off or is not XML (line ${validity.err.line})`);

  const [root, ...others] = elementsOf(parser.parse(xml));
  if (!root || others.length > 0 || !['testsuites', 'testsuite'].includes(root.tag)) {
    throw new Error('it is not JUnit XML, whose one root is <testsuites> or <testsuite>');
  }
  return casesIn(root, []);
}

function casesIn(element: Element, suites: readonly string[]): TestCase[] {
  const within = element.tag === 'testsuite' ? [...suites, unescapeXml(element.attributes.name ?? '')] : suites;
  const nested = elementsOf(element.children).flatMap((child) => casesIn(child, within));
  return element.tag === 'testcase' ? [caseOf(element, suites), ...nested] : nested;
}

function caseOf(element: Element, suites: readonly string[]): TestCase {
  const attribute = (key: string): string => unescapeXml(element.attributes[key] ?? '');
  const [written, classname, file] = [attribute('name'), attribute('classname'), attribute('file')];
  // node:test gives every test this classname, and Node 20 escapes the quotes in a name twice.
  const isNode = classname === 'test';
  const mend = (text: string): string => (isNode ? text.replaceAll('&quot;', '"') : text);
  const name = mend(written);

  const hasClass = classname !== '' && classname !== name && !(isNode && suites.length > 0);
  const addsToClass = (place: string): boolean => !hasClass || !`${dotted(classname)}.`.startsWith(`${dotted(place)}.`);
  const places = [suites.includes(file) ? '' : file, ...suites.map(mend)].filter(
    (place) => place !== '' && place !== 'pytest' && addsToClass(place),
  );
  const id = [...places, hasClass ? `${classname}.${name}` : name].join(' > ');
  const aliases = [name, written, `${classname}.${name}`, [...suites.map(mend), name].join(' > ')];

  const outcome = outcomeOf(element);
  const isTodo = elementsOf(element.children).some(({ attributes }) => attributes.type === 'todo');
  return {
    id,
    aliases,
    outcome,
    ...(isTodo && outcome === 'failed' && { failedAsExpected: true }),
    ...(isNode && outcome === 'passed' && suites.length === 0 && isScriptPath(name) && { standsFor: 'file' }),
  };
}

function dotted(path: string): string {
  return path.replace(/\.py$/, '').replaceAll('/', '.');
}

/** Most runners add a child element for anything but a pass; a few only set `status`. */
function outcomeOf(testCase: Element): TestOutcome {
  const tags = elementsOf(testCase.children).map((child) => child.tag);
  const status = testCase.attributes.status?.toLowerCase() ?? '';
  if (tags.includes('error')) return 'errored';
  if (tags.includes('failure')) return 'failed';
  if (tags.includes('skipped') || ['disabled', 'skipped', 'notrun'].includes(status)) return 'skipped';
  if (status.startsWith('error')) return 'errored';
  return status.startsWith('fail') ? 'failed' : 'passed';
}

function elementsOf(nodes: readonly ParsedNode[]): Element[] {
  return nodes.flatMap(({ ':@': attributes = {}, ...content }) =>
    Object.entries(content).flatMap(([tag, children]) =>
      Array.isArray(children) ? [{ tag, attributes: attributes as Element['attributes'], children }] : [],
    ),
  );
}

function unescapeXml(text: string): string {
  return text.replace(/&(?:(amp|lt|gt|quot|apos)|#(\d+|x[\da-fA-F]+));/g, (reference, name, number) => {
    const codePoint = Number(`0${number}`);
    return builtInEntities[name] ?? (codePoint <= 0x10ffff ? String.fromCodePoint(codePoint) : reference);
  });
}
