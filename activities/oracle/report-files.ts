import { posix } from 'node:path';
import picomatch from 'picomatch';
import { formatBytes, limits } from '../../core/limits.ts';
import type { Report } from '../../core/reports/read-reports.ts';
import { type ByteString, quote, toBytes, toText } from '../sandbox/byte-strings.ts';
import { transferDeadlineMs } from '../sandbox/connection.ts';
import { FolderWriter } from '../sandbox/folder-writer.ts';
import { type Sandbox, SandboxBrokenError } from '../sandbox/sandbox.ts';

const mostReports = 2000;
const listingBytes = 32 * 1024 * 1024;

/** The files that a check's `report` names, be that a path or a glob. */
export class ReportFiles {
  /** The deepest folder that holds them all. */
  readonly #folder: string;
  readonly #glob: string | null;

  constructor(
    private readonly sandbox: Sandbox,
    private readonly report: string,
  ) {
    const { isGlob, base, glob } = picomatch.scan(report, { nonegate: true, unescape: true });
    this.#folder = posix.resolve(sandbox.spec.workdir, isGlob ? base : posix.dirname(report));
    this.#glob = isGlob ? glob : null;
  }

  /** Whatever is there before the command has run was planted, or is an earlier check's. */
  async clear(): Promise<void> {
    await new FolderWriter(this.sandbox, this.#folder).remove(await this.#list());
    await this.sandbox.request({ script: `(enter ${quote(this.#folder)})` });
  }

  async read(): Promise<Report[] | { problem: string }> {
    const paths = await this.#list();
    if (paths.length === 0) return { problem: `no file matches ${this.report}` };
    if (paths.length > mostReports) return { problem: `over ${mostReports} files match ${this.report}` };

    const reports: Report[] = [];
    let room = limits.reportBytes;
    for (const path of paths) {
      const name = posix.join(this.#folder, toText(path));
      const file = await this.sandbox.readFile(name, room);
      if (file.kind === 'missing') return { problem: `${this.#glob ? JSON.stringify(name) : name} was not written` };
      if (file.kind === 'too-large') return { problem: `${this.report} is over ${formatBytes(limits.reportBytes)}` };
      room -= file.content.length;
      reports.push({ name, content: file.content });
    }
    return reports;
  }

  async #list(): Promise<ByteString[]> {
    const glob = this.#glob;
    if (glob === null) return [toBytes(posix.basename(this.report))];
    const depth = glob.includes('**') ? '' : `-maxdepth ${glob.split('/').length}`;
    const ending = /[\w.-]*$/.exec(glob)?.[0] ?? '';
    const find = `find . ${depth} ! -type d -name ${quote(`*${ending}`)} -print0`;
    const listing = await this.sandbox.request({
      script: `(cd ${quote(this.#folder)} && ${find}) 2>/dev/null | head -c ${listingBytes}`,
      maxBytes: listingBytes,
      deadlineMs: transferDeadlineMs,
    });
    // Files beyond the end of the listing would be neither removed nor read.
    if (listing.length === listingBytes) throw new SandboxBrokenError(`${this.#folder} has too many files to search`);
    const matches = picomatch(glob, { dot: true, nonegate: true, windows: false, flags: 's' });
    const paths = listing.toString('latin1').split('\0').slice(0, -1);
    return paths
      .map((path) => path.slice(2))
      .filter((path) => matches(toText(path)))
      .sort();
  }
}
