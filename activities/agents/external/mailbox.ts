import { type Note, unreadNotes, without } from '../../../core/agents/launches.ts';
import type { AgentRequest, Insertion } from '../../../core/gateway/request.ts';
import { insertionsFor } from '../../../core/gateway/turns.ts';
import type { Stint } from './stint.ts';

/** Gets an operator's and the judge's notes to the agent's model: by its own channel, or else inside its requests. */
export class Mailbox {
  /** Those that were unread at the launch. A channel's opening message holds them. */
  readonly opening: readonly Note[];
  readonly #said: Note[];
  readonly #passedOn: Note[] = [];

  constructor(
    private readonly stint: Stint,
    private readonly say: ((text: string) => void) | null,
  ) {
    this.opening = unreadNotes(stint.session);
    this.#said = [...this.opening];
  }

  deliver(): void {
    for (const note of without(unreadNotes(this.stint.session), this.#said)) {
      this.#said.push(note);
      this.say?.(note.text);
    }
  }

  /** Call this for every request of the main thread, since a note is new in only one. */
  notice(request: AgentRequest): void {
    this.#passedOn.push(...without(this.#said, this.#passedOn).filter(({ text }) => request.says(text)));
  }

  /** What must be put into a request of the main thread, and the notes that its reply will be the first to have seen. */
  enclose(request: AgentRequest): { insertions: Insertion[]; notes: Note[] } {
    const { session } = this.stint;
    if (session.interventions.size + session.checkpoints.length === 0) return { insertions: [], notes: [] };
    const unread = unreadNotes(session);
    if (this.say) return { insertions: [], notes: without(unread, without(unread, this.#passedOn)) };
    const notes = unread.length === 0 || request.anchor() === null ? [] : unread;
    return { insertions: insertionsFor(session, request, notes), notes };
  }
}
