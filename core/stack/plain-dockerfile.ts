import { stepsOf } from '../dockerfile.ts';
import { quote } from '../parse.ts';

type Refuse = (cause: string) => never;

const keyword =
  /^(ADD|ARG|CMD|COPY|ENTRYPOINT|ENV|EXPOSE|FROM|HEALTHCHECK|LABEL|MAINTAINER|RUN|SHELL|STOPSIGNAL|USER|VOLUME|WORKDIR)$/i;
const continuation = /\\[ \t]*$/;
/** Printable ASCII but for quotes and the backslash. */
const flagText = String.raw`[!#-&(-[\]-~]`;
const plainFlag = new RegExp(`^--(${flagText}|"${flagText}*"|'${flagText}*')+$`);
const shellText = String.raw`[^'"\\$]|\$[\w(]|\$\{\w+\}`;
const outsideQuotes = new RegExp(`^(${shellText}|'[^']*'|"(${shellText}|')*")*$`);

/**
 * A Dockerfile in a form that the guards and every version of the engine read alike, since whatever they read
 * differently would be built unvetted. Each instruction is on one line, which keeps its number. There is no comment,
 * and so no directive.
 */
export function plainDockerfile(given: string, refuse: Refuse): string {
  const lines = given.split('\n');
  const plain = lines.map(() => '');
  const starts: number[] = [];
  for (let next = 0; next < lines.length; ) {
    if (isEmpty(lines[next++])) continue;
    const start = next;
    const refuseLine: Refuse = (cause) => refuse(`line ${start}: ${cause}`);
    const parts = [lines[start - 1] ?? ''];
    while (continuation.test(parts.at(-1) ?? '') && next < lines.length) {
      const line = lines[next++] ?? '';
      if (!isEmpty(line)) parts.push(line);
    }
    const joined = parts.map((part) => part.replace(continuation, '')).join('');
    const { text, ends } = readInstruction(joined.replaceAll(/[\f\v]/g, ' ').trimStart(), refuseLine);
    plain[start - 1] = text;
    starts.push(start);

    for (const end of ends) {
      const last = lines.findIndex((line, index) => index >= next && end.isAt(line));
      const body = lines.slice(next, last);
      // An engine that is older than heredocs must stumble over the last line.
      const isHidden = continuation.test(body.findLast((line) => !isEmpty(line)) ?? '');
      if (last < 0 || isHidden || keyword.test(end.word) || /^ONBUILD$/i.test(end.word)) {
        refuseLine('its heredoc could be read as instructions; end it with a line of just EOF');
      }
      for (; next <= last; next++) plain[next] = lines[next] ?? '';
    }
  }

  const text = plain.join('\n');
  const read = stepsOf(text).map(({ line }) => line);
  if (String(read) !== String(starts)) {
    const line = starts.findLast((start, index) => start === read[index]) ?? 1;
    refuse(`line ${line}: it is not clear where this instruction ends; move its commands to a script`);
  }
  return text;
}

function isEmpty(line = ''): boolean {
  return /^[\s\u0085]*(#|$)/.test(line);
}

interface HeredocEnd {
  word: string;
  isAt(line: string): boolean;
}

function readInstruction(given: string, refuse: Refuse): { text: string; ends: HeredocEnd[] } {
  const [name = '', ...words] = given.replace(/^ONBUILD[ \t]+/i, '').split(/[ \t]+/);
  if (!keyword.test(name)) refuse(`${quote(name)} is not an instruction`);
  for (const word of words) {
    if (!/^(--|[\s\u0085])/.test(word)) break;
    if (!plainFlag.test(word))
      refuse(`the flag ${quote(word)} is unclear; write it in ASCII, with no space or backslash`);
  }
  if (!/^(RUN|COPY|ADD)$/i.test(name)) return { text: given, ends: [] };

  // Only newer engines allow a space there.
  const text = given.replaceAll(/(?<=[ \t]<<-?)[ \t]+(?=["']?[A-Z_])/gi, '');
  const ends = [...text.matchAll(/(?<=[\s\u0085])\d*<<(?!<)[^ \t]*/g)].map(({ 0: opening, index }): HeredocEnd => {
    const [, dash, , word] = /^<<(-?)(["']?)([A-Z_]\w*)\2$/i.exec(opening) ?? [];
    if (!word || !outsideQuotes.test(text.slice(0, index))) {
      return refuse(`${quote(opening)} may or may not start a heredoc; move the command to a script`);
    }
    return { word, isAt: (line) => (dash ? line.replace(/^\t+/, '') : line) === word };
  });
  return { text, ends };
}
