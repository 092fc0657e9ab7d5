import { messageOf, UnavailableError } from '../../core/errors.ts';
import { withDeadline } from '../awake-clock.ts';
import { mountArguments, type Toolchains } from './bubblewrap-mounts.ts';
import { hostCommand } from './host-command.ts';

/** How bubblewrap is told to cut a sandbox off, and as which of the host's users its processes run. */
export interface Isolation {
  uid: number;
  gid: number;
  options: string[];
  /** Goes before the sandbox's first command. */
  launcher: string[];
}

const nobody = 65534;

const sharedOptions = [
  ...['--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup-try', '--hostname', 'sandbox'],
  ...['--new-session', '--as-pid-1', '--cap-drop', 'ALL', '--chdir', '/'],
];

/** The first way of isolating a sandbox that works on this host, found by trying each. */
export async function findIsolation(bwrap: string, toolchains: Toolchains): Promise<Isolation> {
  const mounts = [...(await mountArguments(toolchains, [])), '--proc', '/proc', '--dev', '/dev'];
  const trial = ['--unshare-net', ...mounts, '--size', '4096', '--tmpfs', '/tmp'];
  let failure: unknown;
  for (const isolation of candidates()) {
    const args = [...isolation.options, ...trial, ...isolation.launcher, 'sh', '-c', 'setsid true'];
    try {
      await withDeadline({ ms: 20_000, what: 'a trial sandbox' }, (signal) => hostCommand(bwrap, args, signal));
      return isolation;
    } catch (error) {
      failure = error;
    }
  }
  throw new UnavailableError(explain(bwrap, failure));
}

/**
 * Root in a user namespace still owns the host's root's files, `/dev/null` among them, so a worker that is root
 * prefers to give its sandboxes to `nobody`. `--disable-userns` needs bubblewrap 0.8 and a writable `/proc/sys`.
 */
function candidates(): Isolation[] {
  const self = { uid: process.getuid?.() ?? nobody, gid: process.getgid?.() ?? nobody, launcher: [] };
  const asSelf = [
    { ...self, options: [...sharedOptions, '--unshare-user', '--disable-userns'] },
    { ...self, options: [...sharedOptions, '--unshare-user'] },
  ];
  const asNobody = {
    uid: nobody,
    gid: nobody,
    options: [...sharedOptions, '--cap-add', 'CAP_SETUID', '--cap-add', 'CAP_SETGID'],
    launcher: ['setpriv', `--reuid=${nobody}`, `--regid=${nobody}`, '--clear-groups', '--inh-caps=-all'],
  };
  return self.uid === 0 ? [asNobody, ...asSelf] : asSelf;
}

function explain(bwrap: string, failure: unknown): string {
  const { code, stderr } = failure as { code?: unknown; stderr?: string };
  const said = stderr?.trim() || messageOf(failure);
  if (code === 'ENOENT') return `there is no bubblewrap at ${bwrap}; install the bubblewrap package`;
  if (/Unknown option/.test(said)) return `${bwrap} is too old (${said}); install bubblewrap 0.7 or later`;
  if (/namespace|uid map|RTM_NEWADDR|Operation not permitted|Permission denied/.test(said)) {
    return (
      `this system does not let bubblewrap create namespaces (${said}); allow user namespaces (the sysctls ` +
      'user.max_user_namespaces and, on Ubuntu, kernel.apparmor_restrict_unprivileged_userns), or use Docker'
    );
  }
  return `bubblewrap could not start a sandbox: ${said}`;
}
