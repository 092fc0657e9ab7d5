import { setTimeout as sleep } from 'node:timers/promises';
import { places } from '../../../core/agents/platform.ts';
import { type EndedTurn, openTurns, resultEvents, type StoredReply } from '../../../core/gateway/turns.ts';
import type { OpenSandbox } from '../../open-sandbox.ts';
import { capture } from '../../session/session-sandbox.ts';
import { readSessionFiles, type SessionFiles, saveSessionFiles } from './session-files.ts';
import type { Stint } from './stint.ts';

export interface Kept {
  snapshot: string;
  saved?: string;
}

/** A CLI may send its next request before it has written down what that holds. */
const rereading = { times: 50, intervalMs: 20 };

/** Commits an external agent's turns as they end, each with a snapshot and with the CLI's session files. */
export class TurnKeeper {
  readonly #claimed = new Set<number>();
  #last: Promise<void> = Promise.resolve();

  constructor(
    private readonly stint: Stint,
    private readonly open: OpenSandbox,
  ) {}

  /** Those whose end no call has shown yet. */
  get openTurns(): StoredReply[] {
    return openTurns(this.stint.session).filter(({ turn }) => !this.#claimed.has(turn));
  }

  /** Gives the function that commits the turns, once. It resolves when they and all earlier ones are in the log. */
  claim(ended: readonly EndedTurn[], newestResult: string | null): () => Promise<void> {
    const [first] = ended;
    if (!first) return () => this.#last;
    const { id, run, stopwatch } = this.stint;
    const seconds = stopwatch.lap();
    for (const { reply } of ended) this.#claimed.add(reply.turn);
    const commit = async (): Promise<void> => {
      const kept = await this.capture(newestResult);
      await run.appendWithSnapshot(`${id}/${first.reply.turn}/results`, () => resultEvents(ended, kept, seconds));
    };
    let committing: Promise<void> | undefined;
    return () => {
      committing ??= this.#last = this.#last.then(commit);
      return committing;
    };
  }

  async capture(newestResult: string | null = null): Promise<Kept> {
    const { run, cli, session } = this.stint;
    const snapshot = await capture(run, this.open.workspace, session.snapshot);
    if (!cli) return { snapshot };
    const read = (): Promise<SessionFiles> =>
      readSessionFiles(this.open.sandbox, `${places.home}/${cli.sessionFolder}`);
    const isWhole = (files: SessionFiles): boolean =>
      newestResult === null || [...files.values()].some((content) => hasResult(content, newestResult, cli.resultLine));
    let files = await read();
    for (let times = 0; times < rereading.times && !isWhole(files); times += 1) {
      await sleep(rereading.intervalMs);
      files = await read();
    }
    return files.size === 0 ? { snapshot } : { snapshot, saved: await saveSessionFiles(await run.snapshots(), files) };
  }
}

function hasResult(content: Buffer, id: string, resultLine: RegExp): boolean {
  const call = content.indexOf(id);
  const lines = call === -1 ? [] : content.toString('utf8', content.lastIndexOf('\n', call) + 1).split('\n');
  return lines.some((line) => line.includes(id) && resultLine.test(line));
}
