/** The shell code that runs inside a sandbox. It keeps to what dash, bash and BusyBox share. */
import { limits } from '../../core/limits.ts';
import { quote } from './byte-strings.ts';

const MiB = 1024 * 1024;
const graceAfterTermMs = 1000;

export const stateFolder = '/.proctor';
export const outputFolder = `${stateFolder}/output`;
export const controlFolder = `${stateFolder}/control`;
/** Holds a private folder for each user other than the sandbox's own, so that none can forge another's jobs. */
export const guestsFolder = `${stateFolder}/guests`;

/** Output has a file system of its own, so that a flood leaves room to record how the job ended. */
export const memoryMounts = [
  { path: stateFolder, bytes: 128 * MiB },
  { path: outputFolder, bytes: limits.outputBytes + MiB },
];

/**
 * The command line of process 1, which no signal from inside can end. It reaps orphans while `step` waits for a
 * subshell. A failed fork must not end it either: dash survives one under `command eval`, and bash starts over.
 */
function initCommand(setUp: string, step: string): string[] {
  const script = `${setUp}; trap : HUP INT TERM; trap 'exec sh -c "$0" "$0"' EXIT; while :; do ${step}; done`;
  return ['sh', '-c', script, script];
}

export const idlingInit = initCommand('exec 2>/dev/null', `command eval '(read -r _ || sleep 3600)'`);

/** Opening a FIFO both ways first means that nothing blocks if the worker has died. */
const onFifos = '4<>"$id.in" <"$id.in" 4<>"$id.out" >"$id.out" 4<>"$id.err" 2>"$id.err" 4<&- 3<&-';

/**
 * Starts a shell on each set of FIFOs that the worker names, or hangs up on them when it cannot fork. The second
 * `setsid` finds itself leading a group and so forks, where BusyBox has no `-f`.
 */
export const listeningInit = initCommand(
  `cd ${controlFolder} && exec 3<>listen 2>/dev/null || exit`,
  `command eval '(read -r id <&3 && exec setsid setsid sh ${onFifos})' ||
    command eval 'echo >&3; read -r id <&3; true ${onFifos}'`,
);

/**
 * Leads a job's session. Creating the pid file is the claim that makes a job start once. The command comes from a
 * file, so that its size is free and a `pkill -f` in it does not match its own shell.
 */
const jobWrapper = `
job=$1 output=$2 shell=$3 source=$4; shift 4
set -C
{ echo $$ >"$job:pid"; } 2>/dev/null || { [ -e "$job:pid" ] && echo claimed; exit; }
set +C
echo claimed
exec >/dev/null 2>&1
trap : HUP INT QUIT TERM
input=/dev/null
[ -e "$job:stdin" ] && input=$job:stdin
(echo 500 >/proc/self/oom_score_adj; export "$@"; exec "$shell" -c "$source" "\${shell##*/}" 2>&1) <"$input" >>"$output" 4>&-
echo $? >"$job:exit"
echo "announce \${job##*/}" >&4`;

/** Polling and stopping a running job need no fork, so they work in a sandbox that has run out of processes. */
const jobFunctions = `
select_job() { job=$records/$1 output=$outputs/$1:output; }

has_started() { select_job "$1"; [ ! -e "$job:pid" ] || echo yes; }

# stage_input ID
stage_input() { select_job "$1"; [ -e "$job:pid" ] || cat 1<>"$job:stdin"; }

# start_job ID WORKDIR COMMAND [NAME=VALUE...] prints the milliseconds that the job has already spent.
start_job() {
  select_job "$1"; workdir=$2 spent=0
  if [ -e "$job:pid" ]; then
    [ -s "$job:spent" ] && read -r spent <"$job:spent"
  else
    make_room
    printf %s "$3" 1<>"$job:command" || return
    shift 3
    claim=$(enter "$workdir" && exec $detach sh -c "$wrapper" job "$job" "$output" "$shell" \\
      "eval \\"\\$($reader $job:command)\\"" "PATH=$image_path" "$@")
    [ "$claim" = claimed ] || return
  fi
  echo "$spent"
}

# poll_job ID SPENT TIMEOUT KEEP prints "running", or else a line of results and the kept output.
poll_job() {
  select_job "$1"; spent=$2 timeout=$3 keep=$4
  if [ ! -s "$job:result" ]; then
    echo "$spent" 1<>"$job:spent"
    job_has_ended 2>/dev/null || { echo running; return; }
    keep_result || return
  fi
  read -r kept result <"$job:result" && echo "$result" && { [ ! -s "$kept" ] || cat "$kept"; }
}

forget_jobs() {
  for id; do shift; select_job "$id"; set -- "$@" "$job":* "$output"; done
  rm -f "$@"
}

job_has_ended() {
  pid= code= alive=false
  read -r pid <"$job:pid" && kill -0 "-$pid" && alive=true
  read -r code <"$job:exit"
  if [ -e "$job:timeout" ]; then
    $alive && [ "$spent" -lt $((timeout + ${graceAfterTermMs})) ] && return 1
    ended=timeout
  elif ! make_room; then
    ended=output-limit
  elif [ -n "$code" ]; then
    ended=exited
    return 0
  elif ! $alive; then
    ended=killed
  else
    [ "$spent" -lt "$timeout" ] || { true >"$job:timeout"; signal_job TERM; }
    return 1
  fi
  signal_job KILL
  return 0
}

# Tools such as timeout(1) leave the job's process group but stay in its session.
signal_job() {
  kill "-$1" "-$pid"
  for process in /proc/[0-9]*; do
    read_process "$process" && [ "$session" = "$pid" ] && [ "$group" != "$pid" ] && kill "-$1" "\${process#/proc/}"
  done
}

read_process() { read -r fields <"$1/stat" && set -- \${fields##*) } && group=$3 session=$4; }

# Copies the output, which a background child may still be adding to. If two shells get here, the first line wins.
keep_result() {
  size=0 kept=$job:kept-$$
  if [ -s "$output" ]; then
    size=$(stat -c %s "$output") || return
    if [ "$size" -le "$keep" ]; then
      head -c "$size" "$output"
    else
      head -c $((keep - keep / 2)) "$output" && tail -c $((keep / 2)) "$output"
    fi >"$kept" || return
  fi
  [ "$size" -lt ${limits.outputBytes} ] || ended=output-limit
  echo "$kept $ended \${code:-0} $size $spent" >>"$job:result" && true >"$output"
}

has_room() { { printf x >$outputs/probe && true >$outputs/probe; } 2>/dev/null; }

# When the output space is full, ends any flood that an earlier job left running in the background.
make_room() {
  has_room && return
  device=$(stat -c %d $outputs)
  stat -L -c '%d %s %n' /proc/[0-9]*/fd/[12] $outputs/* 2>/dev/null | while read -r on size file; do
    [ "$on" = "$device" ] && [ "$size" -gt ${MiB} ] && ! [ "$file" -ef "$output" ] || continue
    if read_process "\${file%/fd/*}"; then
      kill -STOP "-$group"; true >"$file"; kill -KILL "-$group"
    else
      true >"$file"
    fi
  done 2>/dev/null
  has_room
}`;

const fileFunctions = `
# prepare_sandbox WORKDIR FOLDER...
prepare_sandbox() {
  for tool in cat chmod find head mkdir rm rmdir setsid stat tail tar; do
    command -v $tool >/dev/null || { echo "its image has no $tool command; install it there" >&2; return 1; }
  done
  mkdir -p "$@" && shift && { [ $# = 0 ] || chmod a+rwx "$@"; }
}

# enter FOLDER changes to it, and first puts it back if a command has deleted, replaced or locked it.
enter() {
  cd "$1" 2>/dev/null && [ -r . ] && return
  { [ -d "$1" ] || rm -f "$1"; } && mkdir -p "$1" && chmod u+rwx "$1" && cd "$1"
}

# make_folders PATH... takes parents before children, and replaces links instead of following them.
make_folders() {
  for path; do
    if [ -L "$path" ] || { [ -e "$path" ] && [ ! -d "$path" ]; }; then
      rm -f "$path" || return
    elif [ -d "$path" ] && ! { [ -r "$path" ] && [ -w "$path" ] && [ -x "$path" ]; }; then
      chmod u+rwx "$path" || return
    fi
  done
  mkdir -p "$@"
}

remove_paths() {
  rm -rf "$@" 2>/dev/null && return
  for path; do [ -L "$path" ] || [ ! -d "$path" ] || chmod -R u+rwx "$path"; done
  rm -rf "$@"
}

# read_file PATH BYTES prints nothing unless the path is a readable regular file, and then "+" and its start.
read_file() { [ -f "$1" ] && [ -r "$1" ] || return 0; printf + && head -c "$2" "$1"; }`;

/** Sent once to each held shell. Proctor's own tools come from the system's folders, whatever the image puts first. */
export const prelude = `
exec 4>&2
cd /
umask 022
records=${stateFolder} outputs=${outputFolder}
for folder in ${guestsFolder}/[0-9]*; do
  [ ! -O "$folder" ] || records=$folder outputs=${guestsFolder}/output/\${folder##*/}
done
image_path=$PATH
PATH=/usr/bin:/bin:/usr/sbin:/sbin:$PATH
wrapper=${quote(jobWrapper)}
if shell=$(command -v bash); then reader='<'; else shell=$(command -v sh) reader=cat; fi
if setsid -f true 2>/dev/null; then detach='setsid -f'; else detach='setsid setsid'; fi
${jobFunctions}
${fileFunctions}`;

/**
 * A whole request is one compound command, so a request that was cut short does nothing. With input, every byte is
 * drained or else the shell is ended: a byte left over would be read as a command.
 */
export function framed(script: string, sentinel: string, inputBytes: number | undefined): string {
  const body =
    inputBytes === undefined
      ? `{ ${script}\n} </dev/null`
      : `echo ready ${sentinel} >&2; { head -c ${inputBytes} || kill -KILL $$; } |
          { (${script}\n); status=$?; cat >/dev/null; exit $status; }`;
  return `${body}; printf '${sentinel}%03d' $?; echo done ${sentinel} >&2\n`;
}
