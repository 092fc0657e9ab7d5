import type { Script, ScriptedAnswer, ScriptedRequest } from '../../infra/scripted-model.ts';

export const call = (name: string, input: object | string) => ({ calls: [{ name, input }] });
export const bash = (command: string, timeoutSeconds?: number) => call('bash', { command, timeoutSeconds });
export const finish = (status = 'done') => call('finish', { status, summary: 'That is all.' });

/** Gives one answer a turn, and then finishes. */
export function turns(...answers: (ScriptedAnswer | Script)[]): Script {
  return (request) => {
    const answer = answers[request.turn - 1] ?? finish();
    return typeof answer === 'function' ? answer(request) : answer;
  };
}

/** An answer that is held back until the test lets it go. */
export function held(answer: ScriptedAnswer) {
  const state = { asked: false, release: () => {} };
  const released = new Promise<void>((resolve) => {
    state.release = resolve;
  });
  const script: Script = async () => {
    state.asked = true;
    await released;
    return answer;
  };
  return Object.assign(script, { release: state.release, wasAsked: () => state.asked });
}

/** Gives each of `first` once, and `then` ever after. */
export function atFirst(first: ScriptedAnswer[], then: ScriptedAnswer): Script {
  const left = [...first];
  return () => left.shift() ?? then;
}

export function userMessages({ body }: ScriptedRequest): string[] {
  return body.messages.filter(({ role }) => role === 'user').map(({ content }) => content);
}

/** A check that passes only if lines.txt holds the numbers from 1 to `count`, each once and in order. */
export function linesCheck(count: number) {
  return { id: 'each-line-once', kind: 'command', run: `test "$(cat lines.txt)" = "$(seq ${count})"` };
}

export function toolResults({ body }: ScriptedRequest): string[] {
  return body.messages.filter(({ role }) => role === 'tool').map(({ content }) => content);
}

/** A check, named after its file, that passes if the file is there. */
export const fileCheck = (name: string) => ({ id: name, kind: 'command', run: `test -f ${name}` });
