import { InputError } from '../../core/errors.ts';
import { limits } from '../../core/limits.ts';
import { quote } from '../../core/parse.ts';
import { outputText, type Sandbox } from '../sandbox/sandbox.ts';
import { stateFolder } from '../sandbox/shell-scripts.ts';

const timeoutMs = 600_000;
const marker = `${stateFolder}/before-setup`;

/** Some file systems keep times in whole seconds. */
const mark = `command -v grep >/dev/null && true >${marker} && sleep 1`;

/** An unpacked archive has old times of modification. Where `find` knows no time of change, it searches every file. */
const search = `
cat >${stateFolder}/secrets
changed='-cnewer ${marker}'
find ${marker} $changed >/dev/null 2>&1 || changed=
find / \\( -path /proc -o -path /sys -o -path /dev -o -path ${stateFolder} \\) -prune -o \\
  -type f $changed -exec grep -lFf ${stateFolder}/secrets {} + 2>/dev/null
true`;

/** In place, which keeps the file's owner, mode and hard links. */
const overwrite = 'mode=$(stat -c %a "$FILE") && chmod u+w "$FILE" && cat >"$FILE" && chmod "$mode" "$FILE"';

/** Keeps the host's values that a setup was given out of its output and out of the files that it leaves. */
export class Secrets {
  private readonly secrets: string[];

  constructor(
    values: readonly string[],
    private readonly sandbox: Sandbox,
    private readonly signal: AbortSignal,
  ) {
    const lines = values.flatMap((value) => value.split(/\r?\n/));
    this.secrets = lines.filter(({ length }) => length >= limits.secretCharacters).sort((a, b) => b.length - a.length);
  }

  mask(text: string): string {
    return this.secrets.reduce((masked, secret) => masked.replaceAll(secret, '***'), text);
  }

  /** Call it before the setup, so that only the files which that writes need to be searched. */
  async watch(): Promise<void> {
    if (this.secrets.length === 0) return;
    const { exitCode } = await this.sandbox.run({ id: 'watch', command: mark, timeoutMs, signal: this.signal });
    if (exitCode !== 0) throw new InputError("the image needs grep and sleep, to keep setup's secrets from the agent");
  }

  /** Overwrites each secret with as many asterisks, and gives the files that held one. */
  async redactFiles(): Promise<string[]> {
    if (this.secrets.length === 0) return [];
    const { sandbox, signal } = this;
    const paths = await this.search('search');
    for (const [index, path] of paths.entries()) {
      const file = await sandbox.readFile(path, limits.reportBytes);
      if (file.kind !== 'file') continue;
      const { content } = file;
      for (const secret of this.secrets) {
        for (let at = content.indexOf(secret); at !== -1; at = content.indexOf(secret, at + 1))
          content.fill('*', at, at + Buffer.byteLength(secret));
      }
      await sandbox.run({
        id: `redact.${index}`,
        command: overwrite,
        env: { FILE: path },
        stdin: content,
        timeoutMs,
        signal,
      });
      await sandbox.forget([`redact.${index}`]);
    }
    const [left] = paths.length > 0 ? await this.search('search-again') : [];
    if (left === undefined) return paths.map((path) => this.mask(path));
    throw new InputError(
      `setup left a secret in ${quote(this.mask(left))}, which cannot be redacted; have it remove that file`,
    );
  }

  private async search(id: string): Promise<string[]> {
    const stdin = Buffer.from(this.secrets.join('\n'));
    const job = { id, command: search, stdin, timeoutMs, keepBytes: limits.reportBytes, signal: this.signal };
    const result = await this.sandbox.run(job);
    if (result.exitCode !== 0) throw new InputError("the search of setup's files for secrets did not finish");
    return outputText(result).split('\n').filter(Boolean);
  }
}
