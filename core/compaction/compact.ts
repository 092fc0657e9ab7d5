import type { Message } from '../conversation.ts';
import type { RunDefinition } from '../run.ts';
import type { Session } from '../session.ts';
import { clip, paragraphs } from '../text.ts';
import { toolsFor } from '../tools.ts';
import { narrate, transcriptOf } from '../transcript.ts';
import { assumedWindow, charactersPerToken, estimateTokens, likelyTokens, recentTurnsWithin } from './size.ts';
import type { Strategy, View } from './view.ts';

/**
 * Fractions of the window. Each pass costs the provider's cache of the conversation, so one starts late, aims low, and
 * is not worth making for less than `leastGain`.
 */
const marks = { start: 0.75, aim: 0.4, leastGain: 0.15, untouched: 0.15, summary: 0.05, summarised: 0.5 } as const;

const longestSummary = 8000;

export interface Compaction {
  view: View;
  tokensBefore: number;
  tokensAfter: number;
  strategies: { name: Strategy; freedTokens: number }[];
}

/** The pass that the session's next request needs, if any. Until `summary` is written, the longest one stands in. */
export function compactionOf(session: Session, definition: RunDefinition, summary?: string): Compaction | null {
  const { spec } = definition;
  if (spec.compaction.length === 0) return null;
  const window = usableWindow(definition);
  const tools = toolsFor(definition, session.assignment.kind);
  const sizeWith = (view: View): number => {
    const estimate = estimateTokens(transcriptOf({ ...session, view }, definition), tools);
    return Math.max(estimate, likelyTokens(session, estimate));
  };
  const tokensBefore = sizeWith(session.view);
  if (tokensBefore < window * marks.start) return null;

  const through = session.turns.length - Math.max(1, recentTurnsWithin(session, window * marks.untouched));
  if (through <= session.view.droppedThrough) return null;
  const room = summaryCharacters(definition);
  const changes: Record<Strategy, Partial<View>> = {
    tool_result_mask: { maskedThrough: Math.max(through, session.view.maskedThrough) },
    error_line_extraction: { trimmedThrough: Math.max(through, session.view.trimmedThrough) },
    structured_eviction: {
      droppedThrough: through,
      summary: summary === undefined ? ' '.repeat(room) : clip(summary, room),
    },
    // It frees nothing: it is what lets the others be undone.
    tool_output_recall: {},
  };
  const pass: Compaction = { view: session.view, tokensBefore, tokensAfter: tokensBefore, strategies: [] };
  for (const name of spec.compaction) {
    const view = { ...pass.view, ...changes[name] };
    const freedTokens = pass.tokensAfter > window * marks.aim ? pass.tokensAfter - sizeWith(view) : 0;
    if (freedTokens <= 0) continue;
    Object.assign(pass, { view, tokensAfter: pass.tokensAfter - freedTokens });
    pass.strategies.push({ name, freedTokens });
  }
  const isDeep = tokensBefore - pass.tokensAfter >= window * marks.leastGain;
  const avertsOverflow = tokensBefore >= window && pass.tokensAfter < window;
  return isDeep || avertsOverflow ? pass : null;
}

/** Asks for a summary of the turns that a pass drops, and of the summary that stood before them. */
export function summaryRequest(session: Session, definition: RunDefinition, { view }: Compaction): Message[] {
  const room = usableWindow(definition) * marks.summarised * charactersPerToken;
  const { droppedThrough, summary } = session.view;
  const text = paragraphs(
    `<task>\n${clip(session.instruction, room * 0.15)}\n</task>`,
    summary && `<earlier_summary>\n${summary}\n</earlier_summary>`,
    `<turns>\n${narrate(session, droppedThrough + 1, view.droppedThrough, room * 0.75)}\n</turns>`,
    `Write the summary, in at most ${summaryCharacters(definition)} characters.`,
  );
  return [
    { role: 'system', text: definition.prompts.summariser },
    { role: 'user', text },
  ];
}

/** Some servers count the longest reply that was asked for against the window too. */
function usableWindow({ spec, provenance }: RunDefinition): number {
  const window = provenance.contextWindow ?? assumedWindow;
  return window - Math.min(spec.sampling?.maxOutputTokens ?? 0, window / 2);
}

function summaryCharacters(definition: RunDefinition): number {
  return Math.min(Math.floor(usableWindow(definition) * marks.summary * charactersPerToken), longestSummary);
}
