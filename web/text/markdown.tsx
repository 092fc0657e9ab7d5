import './markdown.css';
import type { ReactNode } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { Output } from '../components/output.tsx';
import { safeText } from './safe-text.ts';

/** Parsing some Markdown takes time that grows with the square of its length. */
const longestParsed = 50_000;

interface Node {
  type: string;
  value?: string;
  children?: Node[];
}

/** After parsing, since an entity can spell a control character. */
function spellOutControls(node: Node): void {
  if (node.value) node.value = safeText(node.value);
  node.children?.forEach(spellOutControls);
}

const heading: Components['h1'] = ({ node, children }) => <p className={`heading ${node?.tagName}`}>{children}</p>;

/** None of these can load anything or lead anywhere, or take a place in the page's own outline. */
const components: Components = {
  a: ({ href, children }) => (
    <span>
      {children}
      {href && href !== children && <span className="muted"> ({href})</span>}
    </span>
  ),
  img: ({ alt, src }) => <span className="muted">{`![${alt ?? ''}](${src ?? ''})`}</span>,
  input: ({ checked }) => <span>{checked ? '☑' : '☐'}</span>,
  ...{ h1: heading, h2: heading, h3: heading, h4: heading, h5: heading, h6: heading },
};

/** Text from a task, an agent or a file. HTML, links and images in it show as text. */
export function Markdown({ text }: { text: string }): ReactNode {
  if (text.length > longestParsed || isDeeplyNested(text)) return <Output text={text} />;
  return (
    <div className="markdown">
      <ReactMarkdown
        remarkPlugins={[remarkGfm, () => spellOutControls]}
        components={components}
        urlTransform={(url) => url}
      >
        {text}
      </ReactMarkdown>
    </div>
  );
}

/** The parser recurses, and would run out of stack or time. */
function isDeeplyNested(text: string): boolean {
  return /^(?: {0,8}(?:>|[-*+] |\d{1,9}[.)] )){40}|\[{200}/m.test(text);
}
