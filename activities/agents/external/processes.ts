import type { HeldSandbox } from '../../held-sandbox.ts';
import { assertPlainName } from '../../sandbox/backend.ts';
import { stateFolder } from '../../sandbox/shell-scripts.ts';

/*
 * An agent's processes are all that started after its session's first launch in the sandbox. What an image's
 * entrypoint or a step's setup had started by then is the task's, and stays. None of this needs to fork.
 */

/** Sets `$state`, `$session` and `$started` of the process whose folder it is given. */
const describe = `describe() { read -r fields <"$1/stat" && set -- \${fields##*) } && state=$1 session=$4 started=\${20}; }`;

export async function markFirstLaunch({ root }: HeldSandbox, session: string): Promise<void> {
  const mark = markOf(session);
  await root.request({ script: `${describe}; [ -s ${mark} ] || (describe /proc/self && echo "$started" >${mark})` });
}

/** It spares this shell, and the session of the sandbox's first process. It goes round again for those that forked. */
export async function endAgentProcesses(held: HeldSandbox, session: string): Promise<void> {
  // Other shells of Proctor's may be among them, and are opened again when they are needed.
  held.detach();
  const script = `${describe}
    describe /proc/1; first=$session since= rounds=0
    read -r since 2>/dev/null <${markOf(session)}
    while [ -n "$since" ] && [ $((rounds += 1)) -le 500 ]; do
      found=false
      for process in /proc/[0-9]*; do
        describe "$process" && [ "$state" != Z ] && [ "$started" -ge "$since" ] || continue
        [ "$session" != "$first" ] && [ "$process" != "/proc/$$" ] && kill -KILL "\${process#/proc/}" && found=true
      done 2>/dev/null
      $found || break
    done; true`;
  await held.root.request({ script });
}

function markOf(session: string): string {
  assertPlainName(session);
  return `${stateFolder}/${session}:launched`;
}
