import './json.css';
import type { ReactNode } from 'react';
import { Output } from '../components/output.tsx';
import { indentJson } from './indent-json.ts';

/** Past this, an element for each value would make the page slow. */
const longestColoured = 100_000;

/** Indented and coloured, or as it is if it is not JSON. */
export function Json({ text }: { text: string }): ReactNode {
  const indented = indentJson(text);
  if (indented === null || indented.length > longestColoured) return <Output text={indented ?? text} lines={2000} />;
  // Splitting on a group puts what it matched at the odd places.
  const parts = indented.split(/("(?:[^"\\]|\\.)*":?|[\w.+-]+)/);
  const kindOf = (part: string): string => (part.endsWith(':') ? 'key' : part.startsWith('"') ? 'string' : 'literal');
  return (
    <div className="output json">
      <pre>
        {parts.map((part, index) =>
          index % 2 === 0 ? (
            part
          ) : (
            <span key={index} className={kindOf(part)}>
              {part}
            </span>
          ),
        )}
      </pre>
    </div>
  );
}
