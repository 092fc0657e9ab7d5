import { FileDiff, GitFork, MessageSquarePlus } from 'lucide-react';
import { createContext, memo, type ReactNode, useContext } from 'react';
import { Link } from 'wouter';
import { toolCallsOf } from '../../../core/conversation.ts';
import type { EventOf } from '../../../core/events.ts';
import { count, seconds, whole } from '../../../core/render/figures.ts';
import { addressOf } from '../../address.ts';
import { Badge } from '../../components/badge.tsx';
import { Button, LinkButton } from '../../components/button.tsx';
import { Disclosure } from '../../components/disclosure.tsx';
import { Output } from '../../components/output.tsx';
import { formatTime } from '../../components/time.tsx';
import { Markdown } from '../../text/markdown.tsx';
import type { Entry } from './entries.ts';
import { ToolCallView } from './tool-call.tsx';

/** What every turn of a run shares. */
export interface Surroundings {
  runId: string;
  isLive: boolean;
  namesSessions: boolean;
  /** Null if the run cannot be forked. */
  forking: { isPending: boolean; now(turn: number): void; withChanges(turn: number): void } | null;
}

export const TurnSurroundings = createContext<Surroundings>({
  runId: '',
  isLive: false,
  namesSessions: false,
  forking: null,
});

type Props = Omit<Entry, 'event'> & { reply: EventOf<'reply'> };

export const Turn = memo(function Turn({ reply, outcome, changedFiles, isVoid }: Props): ReactNode {
  const { runId, isLive, namesSessions, forking } = useContext(TurnSurroundings);
  const { runTurn: turn, parts, usage, exchange } = reply;
  const calls = toolCallsOf(parts);
  const thread = exchange?.thread !== 'main' && exchange?.thread;
  const size = `${usage ? '' : 'about '}${whole(reply.contextTokens)} in`;
  return (
    <article className="turn" aria-label={`Turn ${turn}`}>
      <header>
        <Link href={addressOf(['runs', runId, 'transcript'], { turn })} title={formatTime(reply.at)} replace>
          Turn {turn}
        </Link>
        <span className="muted clipped">
          {[
            namesSessions && reply.session,
            thread,
            size,
            usage && `${whole(usage.outputTokens)} out`,
            seconds(reply.seconds),
          ]
            .filter(Boolean)
            .join(' · ')}
        </span>
        {reply.interventions.length > 0 && (
          <Badge tone="accent">read {count(reply.interventions.length, 'message')}</Badge>
        )}
        {!outcome && !isVoid && (
          <Badge tone={isLive ? 'accent' : 'neutral'} live={isLive}>
            {isLive ? 'no result yet' : 'unfinished'}
          </Badge>
        )}
        {outcome && !isVoid && (
          <span className="turn-actions">
            {changedFiles && (
              <LinkButton
                kind="quiet"
                icon={FileDiff}
                label={`Diff of turn ${turn}`}
                href={addressOf(['runs', runId, 'changes'], { turn })}
              >
                Diff
              </LinkButton>
            )}
            {forking && (
              <>
                <Button
                  kind="quiet"
                  icon={GitFork}
                  label={`Fork after turn ${turn}`}
                  busy={forking.isPending}
                  onClick={() => forking.now(turn)}
                >
                  Fork
                </Button>
                <Button
                  kind="quiet"
                  icon={MessageSquarePlus}
                  label={`Fork after turn ${turn} with a message or another model`}
                  onClick={() => forking.withChanges(turn)}
                />
              </>
            )}
          </span>
        )}
      </header>
      {exchange && exchange.inputs.length > 0 && (
        <Disclosure summary="What the agent told the model">
          {exchange.inputs.map(({ text }, index) => (
            <Output key={index} text={text} lines={12} />
          ))}
        </Disclosure>
      )}
      {parts.map((part, index) => {
        if (part.type === 'tool-call')
          return <ToolCallView key={index} call={part} result={outcome?.results[calls.indexOf(part)]} />;
        if (part.text.trim() === '') return null;
        if (part.type === 'text') return <Markdown key={index} text={part.text} />;
        return (
          <Disclosure key={index} summary="Reasoning">
            <Markdown text={part.text} />
          </Disclosure>
        );
      })}
      {[...(reply.warnings ?? []), ...(outcome?.reminder ? [outcome.reminder] : [])].map((note) => (
        <p key={note} className="muted">
          {note}
        </p>
      ))}
    </article>
  );
});
