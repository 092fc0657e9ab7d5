import { Gavel, Info, Lightbulb, type LucideIcon, MessageSquare, TriangleAlert, Workflow } from 'lucide-react';
import { memo, type ReactNode } from 'react';
import type { RunEvent } from '../../../core/events.ts';
import { describeEvent } from '../../../core/render/describe-event.ts';
import type { Tone } from '../../components/badge.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { Output } from '../../components/output.tsx';
import { formatTime } from '../../components/time.tsx';
import { Markdown } from '../../text/markdown.tsx';
import { verdicts } from './verdicts.ts';

const troubles = new Set<RunEvent['type']>([
  'failed',
  'step_failed',
  'sandbox_lost',
  'restarted',
  'refused',
  'signal_rejected',
  'waiting',
  'flagged',
]);

/** Whatever happens between turns. */
export const EventRow = memo(function EventRow({ event }: { event: RunEvent }): ReactNode {
  switch (event.type) {
    case 'intervention':
      return (
        <Card icon={MessageSquare} tone="accent" title={`Operator${event.to ? ` to ${event.to}` : ''}`}>
          <Markdown text={event.message} />
        </Card>
      );
    case 'checkpoint': {
      const [words, tone] = verdicts[event.verdict];
      return (
        <Card icon={Gavel} tone={tone} title={`Judge on ${event.session}: ${words}`}>
          {!/^\W*on track\W*$/i.test(event.answer) && <Markdown text={event.answer} />}
          <More summary="What the judge was shown" text={event.prompt} />
          <More summary="What the agent was told" text={event.injected} />
        </Card>
      );
    }
    case 'session_assigned':
      return (
        <Card icon={Workflow} tone="neutral" title={`Session ${event.session}`}>
          <Disclosure summary="Instruction">
            <Markdown text={event.instruction} />
          </Disclosure>
        </Card>
      );
    default: {
      const isTrouble = troubles.has(event.type) || (event.type === 'smoke' && !event.passed);
      const Icon = isTrouble ? TriangleAlert : event.type === 'lesson' ? Lightbulb : Info;
      return (
        <div className="event-line" data-tone={isTrouble ? 'warn' : 'neutral'} title={formatTime(event.at)}>
          <Icon />
          <div>
            <p>{describeEvent(event)}</p>
            <More summary="Show the text" text={textBehind(event)} />
          </div>
        </div>
      );
    }
  }
});

function textBehind(event: RunEvent): string | null | undefined {
  if (event.type === 'session_started') return event.system;
  if (event.type === 'prepared') return event.setup?.output;
  if (event.type === 'compacted') return event.view.summary;
  if (event.type === 'recalled') return event.text;
  if (event.type === 'inherited') return event.patch;
  return event.type === 'exited' || event.type === 'smoke' || event.type === 'stack' ? event.output : null;
}

function More({ summary, text }: { summary: string; text: string | null | undefined }): ReactNode {
  return (
    text && (
      <Disclosure summary={summary}>
        <Output text={text} lines={40} />
      </Disclosure>
    )
  );
}

function Card({
  icon: Icon,
  tone,
  title,
  children,
}: {
  icon: LucideIcon;
  tone: Tone;
  title: string;
  children: ReactNode;
}): ReactNode {
  return (
    <div className="event-card" data-tone={tone}>
      <strong>
        <Icon />
        {title}
      </strong>
      {children}
    </div>
  );
}
