import type { ReactNode } from 'react';
import type { ToolCall } from '../../../core/conversation.ts';
import type { ToolResult } from '../../../core/events.ts';
import { seconds } from '../../../core/render/figures.ts';
import { describeToolCall } from '../../../core/tools.ts';
import { Badge, type Tone } from '../../components/badge.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { Output } from '../../components/output.tsx';
import { Markdown } from '../../text/markdown.tsx';

const shownLines = 8;

export function ToolCallView({ call, result }: { call: ToolCall; result?: ToolResult }): ReactNode {
  const title = describeToolCall(call);
  return (
    <div className="tool-call">
      <div className="tool-call-title">
        <Output text={title} lines={shownLines} />
        {result && result.seconds >= 1 && <span className="muted">{seconds(result.seconds)}</span>}
        {result && <Trouble result={result} />}
      </div>
      <Arguments call={call} title={title} />
      {result?.text.trim() && <Output text={result.text} lines={shownLines} />}
      {result?.original && (
        <Disclosure summary="The output before it was shortened">
          <Output text={result.original} />
        </Disclosure>
      )}
    </div>
  );
}

function Trouble({ result: { isError, invalid, timedOut, exitCode } }: { result: ToolResult }): ReactNode {
  const words =
    (invalid && 'invalid') || (timedOut && 'timed out') || (exitCode && `exit ${exitCode}`) || (isError && 'failed');
  return words && <Badge tone="bad">{words}</Badge>;
}

/** Whatever the title leaves out. The names are those of the CLIs' tools too. */
function Arguments({ call: { input, malformed }, title }: { call: ToolCall; title: string }): ReactNode {
  if (malformed !== undefined) return <Argument text={malformed} />;
  return Object.entries(input).map(([name, value]) => {
    if (typeof value !== 'string') return <Argument key={name} text={`${name}: ${JSON.stringify(value, null, 2)}`} />;
    if (name === 'summary') return <Markdown key={name} text={value} />;
    const signed = (sign: string): string => value.trimEnd().replace(/^/gm, `${sign} `);
    if (/^old(_string|Text)?$/.test(name)) return <Argument key={name} tone="bad" text={signed('-')} />;
    if (/^(new(_string|Text)?|content)$/.test(name)) return <Argument key={name} tone="good" text={signed('+')} />;
    return !title.endsWith(` ${value}`) && <Argument key={name} text={`${name}: ${value}`} />;
  });
}

/** It is shaded, so that it cannot be taken for the call's output. */
function Argument({ text, tone }: { text: string; tone?: Tone }): ReactNode {
  return (
    <div className="tool-argument" data-tone={tone}>
      <Output text={text} lines={shownLines} />
    </div>
  );
}
