import { InputError } from '../../core/errors.ts';
import type { EventOf } from '../../core/events.ts';
import { hashOf } from '../../core/fingerprint.ts';
import { hostValuesOf, resolveVariables } from '../../core/tasks/host-variables.ts';
import type { Task } from '../../core/tasks/task.ts';
import { withDeadline } from '../awake-clock.ts';
import type { StepContext } from '../context.ts';
import { HeldSandbox } from '../held-sandbox.ts';
import type { Backend, Image } from '../sandbox/backend.ts';
import { outputText } from '../sandbox/sandbox.ts';
import { noted } from './note-image.ts';
import { Secrets } from './secrets.ts';
import { type Site, siteOf } from './site.ts';
import { placeStartingFiles } from './starting-files.ts';

type Setup = NonNullable<Task['setup']>;
type Report = NonNullable<EventOf<'prepared'>['setup']>;

export interface SetUp {
  /** The site's image, with the task's starting files and all that its setup did. */
  image: Image;
  report: Report;
}

const outputShown = 1200;

/** By key: the end of the line of runs on this worker that want the same setup. */
const lines = new Map<string, Promise<unknown>>();

/** The task's own environment, after its setup. */
export async function mainSiteOf(context: StepContext): Promise<Site> {
  const site = await siteOf(context, context.run.task.environment);
  const { image } = (await setUpOf(context)) ?? site;
  return { image, spec: { ...site.spec, image: image?.id ?? null } };
}

export async function setUpOf(context: StepContext): Promise<SetUp | null> {
  const { run } = context;
  const { environment, setup } = run.task;
  return setup && run.remember(setup, async () => setUp(context, await siteOf(context, environment), setup));
}

/** Runs the task's `setup` unless its result is saved. Hidden files are not in the key, so correcting a test keeps it. */
async function setUp(context: StepContext, site: Site, setup: Setup): Promise<SetUp> {
  const { run, signal } = context;
  const { workspaceDigest, repo, keepHistory, agent, environment, verifier } = run.task;
  const backend = await context.backend(run.definition.provenance.backend);
  const start = [site.spec.image, site.spec.workdir, workspaceDigest, repo, keepHistory, agent.user, verifier.mode];
  const key = hashOf([...start, environment.env, setup.command, setup.env]);

  const before = lines.get(key);
  const turn = (async (): Promise<SetUp> => {
    await withDeadline({ ms: Number.POSITIVE_INFINITY, what: 'setup', signal }, async () => before);
    const image = await backend.findSaved(key);
    return image
      ? { image: await noted(context, image), report: { cached: true, seconds: 0, output: '', redacted: [] } }
      : runSetup(context, backend, site, setup, key);
  })();
  const ended: Promise<unknown> = Promise.allSettled([before, turn]).then(
    () => lines.get(key) === ended && lines.delete(key),
  );
  lines.set(key, ended);
  return turn;
}

async function runSetup(context: StepContext, backend: Backend, site: Site, setup: Setup, key: string): Promise<SetUp> {
  const { run, signal, hostVariables } = context;
  const { task } = run;
  const name = `${run.id}-setup`;
  const user = task.agent.user ?? site.spec.user;
  const alone = { network: true, runsEntrypoint: false, stack: undefined };
  const keepOwners = task.verifier.mode !== 'fresh';
  const held = await HeldSandbox.create(backend, { ...site.spec, ...alone, name, folders: [], user, keepOwners });
  try {
    await placeStartingFiles(context, held.owner);
    const secrets = new Secrets(hostValuesOf(setup.env, hostVariables), held.root, signal);
    await secrets.watch();
    const env = resolveVariables(setup.env, hostVariables);
    const job = { id: 'setup', command: setup.command, env, timeoutMs: setup.seconds * 1000, signal };
    const result = await held.as(user).run(job);
    const output = secrets.mask(outputText(result));
    if (result.exitCode !== 0) {
      const ending =
        result.ended === 'timeout'
          ? `took more than ${setup.seconds} s`
          : `failed (${result.exitCode ?? result.ended})`;
      throw new InputError(`task "${task.name}": its setup ${ending}: ${output.trim().slice(-outputShown)}`);
    }
    const report = { cached: false, seconds: result.elapsedMs / 1000, output, redacted: await secrets.redactFiles() };
    held.detach();
    return { image: await noted(context, await backend.save(name, key)), report };
  } finally {
    held.detach();
    await backend.remove(name);
  }
}
