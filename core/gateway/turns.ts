import { type Note, notesReadBy, without } from '../agents/launches.ts';
import { toolCallsOf } from '../conversation.ts';
import type { EventOf, NewEvent, ToolResult } from '../events.ts';
import { limits } from '../limits.ts';
import type { Session } from '../session.ts';
import { clip } from '../text.ts';
import type { AgentRequest, Insertion } from './request.ts';
import type { Item } from './wire.ts';
import { gatewayWires } from './wires.ts';

/** How an external agent's calls become turns. A turn is over when a later request brings its tool results. */

export type StoredReply = EventOf<'reply'>;

export interface EndedTurn {
  reply: StoredReply;
  results: ToolResult[];
}

const noResult = '[no result was sent to the model]';

export function openTurns({ turns }: Session): StoredReply[] {
  return turns.flatMap(({ reply, outcome }) => (outcome ? [] : reply));
}

/**
 * Those of the `open` turns that `items` shows to be over: it has a result for them, or they called no tool. With
 * `isAbandoned`, a turn is over whatever the items say.
 */
export function endedTurns(
  open: readonly StoredReply[],
  items: readonly Item[],
  isAbandoned: (reply: StoredReply) => boolean,
): EndedTurn[] {
  const unclaimed = items.flatMap(({ results }) => results);
  // From the newest backwards, because some servers use the same ids in every reply.
  const claim = (id: string | undefined): Item['results'][number] | undefined => {
    const index = unclaimed.findLastIndex((result) => result.id === id);
    return index === -1 ? undefined : unclaimed.splice(index, 1)[0];
  };
  const ended = open.toReversed().flatMap((reply) => {
    const found = idsAsSent(reply).toReversed().map(claim).toReversed();
    if (found.length > 0 && !found.some(Boolean) && !isAbandoned(reply)) return [];
    const results = toolCallsOf(reply.parts).map(({ id, name }, index) => {
      const { text = noResult, isError = true } = found[index] ?? {};
      return { id, name, text: clip(text, limits.exchangeCharacters), isError, seconds: 0 };
    });
    return { reply, results };
  });
  return ended.toReversed();
}

/** Ends every open turn, with `text` for each of its calls. */
export function abandonedTurns(session: Session, text = noResult): EndedTurn[] {
  return openTurns(session).map((reply) => ({
    reply,
    results: toolCallsOf(reply.parts).map(({ id, name }) => ({ id, name, text, isError: true, seconds: 0 })),
  }));
}

/** The first of them is charged the time. */
export function resultEvents(
  ended: readonly EndedTurn[],
  kept: { snapshot: string; saved?: string },
  seconds: number,
): NewEvent<'results'>[] {
  return ended.map(({ reply: { session, turn, runTurn }, results }, index) => ({
    ...{ type: 'results', session, turn, runTurn, results },
    ...kept,
    seconds: index === 0 ? seconds : 0,
  }));
}

function idsAsSent({ exchange }: StoredReply): string[] {
  const reply = exchange && gatewayWires[exchange.wire].answers.read(exchange.answer);
  return toolCallsOf(reply?.parts ?? []).map(({ id }) => id);
}

/** All that the gateway has ever inserted in the session, and then the `unread` notes at the request's end. */
export function insertionsFor(session: Session, request: AgentRequest, unread: readonly Note[]): Insertion[] {
  const placed: Note[] = [];
  const place = (anchor: string | null, notes: readonly Note[]): Insertion[] => {
    // Two calls at once may both have been the first to see a note.
    const fresh = without(notes, placed);
    placed.push(...fresh);
    return fresh.length > 0 ? [{ anchor, texts: fresh.map(({ text }) => text) }] : [];
  };
  return [
    ...session.turns.flatMap(({ reply }) => place(reply.exchange?.anchor ?? null, notesReadBy(session, reply))),
    ...(unread.length > 0 ? place(request.anchor(), unread) : []),
  ];
}
