import { z } from 'zod';
import { quote } from '../parse.ts';
import { logFolderOf } from './harbor.ts';
import { absolutePath, bytes, count, flag, innerPath, notYetKnown } from './values.ts';

export type Mount = { target: string } & (
  | { kind: 'volume'; source: string | null; readOnly: boolean; noCopy: boolean }
  /** A file or folder that came with the Compose file. */
  | { kind: 'files'; source: string; readOnly: boolean }
  /** One of the sandbox's log folders. */
  | { kind: 'logs'; source: string; readOnly: boolean }
  | { kind: 'tmpfs'; options: string }
);

const longForm = z.strictObject({
  type: z.enum(['volume', 'bind', 'tmpfs']),
  source: z.string().optional(),
  target: absolutePath,
  read_only: flag,
  consistency: z.string().optional(),
  bind: z.strictObject({ create_host_path: flag, selinux: z.string().optional() }).optional(),
  volume: z.strictObject({ nocopy: flag }).optional(),
  tmpfs: z.strictObject({ size: bytes, mode: count }).optional(),
});

const shortOption = /^(ro|rw|nocopy|z|Z|cached|delegated|consistent)$/;
const tmpfsOption = /^((size|mode|uid|gid|nr_inodes)=[\w%\uE000]+|r[ow]|(no)?(exec|suid|atime)|nodev)$/;

export const volumeMount = z.union([z.string(), longForm]).transform((given, context): Mount => {
  const mount = typeof given === 'string' ? fromShortForm(given) : fromLongForm(given);
  if (typeof mount !== 'string') return mount;
  context.addIssue({ code: 'custom', message: mount });
  return z.NEVER;
});

export const tmpfsMount = absolutePath.transform((given, context): Mount => {
  const [target = '', options = ''] = given.split(':');
  const unknown = options.split(',').find((option) => option && !tmpfsOption.test(option));
  if (unknown) context.addIssue({ code: 'custom', message: unknownOption(unknown) });
  return { kind: 'tmpfs', target, options };
});

/** Each gives the mount, or why it is refused. */
function fromShortForm(given: string): Mount | string {
  const parts = given.split(':');
  const [source, target = '', options] = parts.length === 1 ? [undefined, given] : parts;
  const chosen = options?.split(',') ?? [];
  const unknown = chosen.find((option) => !shortOption.test(option));
  if (parts.length > 3 || !absolutePath.safeParse(target).success) return 'must be SOURCE:/absolute/target[:ro]';
  if (unknown !== undefined) return unknownOption(unknown);
  const type = source !== undefined && /^([./~\uE000]|$)/.test(source) ? 'bind' : 'volume';
  return fromLongForm({
    type,
    source,
    target,
    read_only: chosen.includes('ro'),
    volume: { nocopy: chosen.includes('nocopy') },
  });
}

function fromLongForm({
  type,
  source,
  target,
  read_only: readOnly = false,
  volume,
  tmpfs,
}: z.infer<typeof longForm>): Mount | string {
  if (type === 'volume')
    return { kind: 'volume', source: source || null, target, readOnly, noCopy: volume?.nocopy ?? false };
  if (type === 'tmpfs') {
    const options = [
      tmpfs?.size && `size=${tmpfs.size}`,
      tmpfs?.mode && `mode=${tmpfs.mode.toString(8)}`,
      readOnly && 'ro',
    ];
    return { kind: 'tmpfs', target, options: options.filter(Boolean).join(',') };
  }
  if (!source) return 'has no source';
  const logFolder = logFolderOf(source);
  if (logFolder) return { kind: 'logs', source: logFolder, target, readOnly };
  const inner = innerPath(source);
  if (inner !== null) return { kind: 'files', source: inner, target, readOnly };
  if (/docker\.sock$/.test(source)) return 'is the Docker socket, which would give away the host; remove it';
  const what = source.includes(notYetKnown) ? 'a path from a variable' : `the host's ${quote(source)}`;
  return `is ${what}, and nothing of the host is mounted; use a named volume, or a path inside the Compose file's folder`;
}

function unknownOption(option: string): string {
  return `has the option ${quote(option)}, which Proctor cannot honour; remove it`;
}
