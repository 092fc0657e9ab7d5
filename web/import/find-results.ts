import { packTar } from 'modern-tar';
import { InputError } from '../../core/errors.ts';
import { groupBy } from '../../core/group-by.ts';
import { countResultFiles, isResultArchive, isTelltale, resultFiles } from '../../core/results/files.ts';

/** One run among the files that a user chose. */
export interface Found {
  path: string;
  /** As a tar.gz. */
  pack(): Promise<Uint8Array>;
}

/** The result folders and the runs' archives anywhere below a folder. */
export function resultsInFolder(files: readonly File[]): Found[] {
  const folders = groupBy(files, ({ webkitRelativePath: path }) => path.slice(0, path.lastIndexOf('/')));
  const runs = [...folders].filter(([, own]) => own.some(({ name }) => isTelltale(name)));
  // What a run's folder holds besides is for people, and may be anything that its agent wrote.
  const isInRun = (path: string): boolean => runs.some(([run]) => path.startsWith(`${run}/`));
  return [
    ...runs.map(([path, own]) => ({ path, pack: () => packFolder(own) })),
    ...files.filter(({ name }) => isResultArchive(name)).map(asArchive),
  ]
    .filter(({ path }) => !isInRun(path))
    .sort((a, b) => a.path.localeCompare(b.path));
}

export function asArchive(file: File): Found {
  return {
    path: file.webkitRelativePath || file.name,
    async pack() {
      if (/\.zip$/i.test(file.name)) throw new InputError('this is a zip file; unpack it, and choose the folder');
      countResultFiles()('', file.size);
      return new Uint8Array(await file.arrayBuffer());
    },
  };
}

async function packFolder(files: readonly File[]): Promise<Uint8Array> {
  const wanted = files.filter(({ name }) => Object.values<string>(resultFiles).includes(name));
  const count = countResultFiles();
  for (const { name, size } of wanted) count(name, size);
  const tar = await packTar(
    wanted.map((file) => ({ header: { name: `run/${file.name}`, size: file.size }, body: file })),
  );
  return new Uint8Array(
    await new Response(new Blob([tar]).stream().pipeThrough(new CompressionStream('gzip'))).arrayBuffer(),
  );
}
