import { posix } from 'node:path';
import { mainService } from '../../core/compose/harbor.ts';
import { TooLargeError } from '../../core/errors.ts';
import { eventsOfType } from '../../core/events.ts';
import { subtree, type TreeEntry } from '../../core/file-tree.ts';
import { hashOf } from '../../core/fingerprint.ts';
import { globMatcher } from '../../core/globs.ts';
import { artifactsOf, collectingSandbox, collectsArtifacts, type Graded } from '../../core/gradings.ts';
import { limits } from '../../core/limits.ts';
import type { Artifact, Verifier } from '../../core/tasks/environment.ts';
import { verifierOf } from '../../core/tasks/task-steps.ts';
import { clip } from '../../core/text.ts';
import type { StepContext } from '../context.ts';
import type { HeldSandbox } from '../held-sandbox.ts';
import type { OpenRun } from '../open-run.ts';
import { withSandbox } from '../run-sandboxes.ts';
import { toBytes } from '../sandbox/byte-strings.ts';
import { EngineError } from '../sandbox/docker-engine.ts';
import { isWithin } from '../sandbox/paths.ts';
import { readEntries, storeEntries } from '../snapshots/entries.ts';
import { peekingLinks } from '../snapshots/peeking-links.ts';
import { longestPathBytes } from '../snapshots/too-large.ts';

interface Collected {
  entries: TreeEntry[];
  /** Why each artifact that is not among the entries is not. */
  problems: string[];
}

/** Takes the task's artifacts from the agent's sandbox and its services, once, and stores them with the run. */
export async function collectArtifacts(context: StepContext, graded: Graded): Promise<void> {
  const { run } = context;
  const { snapshot = null, step = null } = graded;
  const verifier = verifierOf(run.task, graded.step);
  if (!collectsArtifacts(verifier) || collectedFor(run, graded)) return;

  const { agent } = run.task.steps.find(({ name }) => name === step) ?? run.task;
  const purpose = {
    sandbox: collectingSandbox(run.status, graded),
    session: null,
    snapshot: snapshot ?? run.status.snapshots?.last ?? null,
    folders: {},
    access: { user: agent.user, network: run.task.environment.network },
    env: {},
  };
  const { died, value } = await withSandbox(context, purpose, ({ held }) => collect(context, held, verifier, graded));
  const { entries, problems } = value ?? { entries: [], problems: [`the sandbox died: ${died?.message}`] };
  const artifacts = await storeEntries(await run.snapshots(), entries);
  await run.appendWithSnapshot(`collected/${snapshot}/${step}`, () => [
    { type: 'collected', snapshot, step, artifacts, problems },
    ...(died ? [died] : []),
  ]);
}

/** Once for each sandbox, puts each stored artifact at the path that it came from, in place of what is there. */
export async function placeArtifacts({ run, signal }: StepContext, held: HeldSandbox, graded: Graded): Promise<void> {
  const stored = collectedFor(run, graded);
  const marker = `artifacts.${hashOf(run.definition.salt).slice(0, 16)}`;
  if (!stored || (await held.owner.hasStarted(marker))) return;
  const entries = await readEntries(await run.snapshots(), stored);
  const verifier = verifierOf(run.task, graded.step);
  const { workdir } = held.spec;
  for (const { source } of artifactsOf(verifier)) {
    // A fresh sandbox has the workspace already, with the defences applied.
    if (verifier.mode === 'fresh' && (isWithin(source, workdir) || isWithin(workdir, source))) continue;
    const own = entries.find(({ path }) => `/${path}` === source);
    if (own?.kind === 'file')
      await held.owner.upload(posix.dirname(source), [{ ...own, path: posix.basename(source) }]);
    if (own?.kind !== 'folder') continue;
    await held.owner.empty(source);
    await held.owner.upload(source, subtree(entries, own.path));
  }
  await held.owner.run({ id: marker, command: 'true', timeoutMs: 60_000, signal });
}

function collectedFor({ events }: OpenRun, { snapshot, step }: Graded): string | undefined {
  return eventsOfType(events, 'collected').find(
    (event) => event.snapshot === (snapshot ?? null) && event.step === (step ?? null),
  )?.artifacts;
}

/** As in Harbor, a hook that fails and an artifact that is absent only leave the verifier with less. */
async function collect(
  { run, signal }: StepContext,
  held: HeldSandbox,
  verifier: Verifier,
  { step }: Graded,
): Promise<Collected> {
  const { backend, spec } = held;
  const collected: Collected = { entries: [], problems: [] };
  let bytesLeft: number = limits.snapshotBytes;
  const services = new Set([
    mainService,
    ...[...verifier.collect, ...verifier.artifacts].map(({ service }) => service),
  ]);
  for (const service of services) {
    // A service's evidence is worth having only once the agent's processes can no longer reach it.
    if (service !== mainService && verifier.mode === 'separate' && step === run.task.steps.at(-1)?.name) {
      await held.root.run({ id: 'end-processes', command: 'kill -9 -1', timeoutMs: 60_000, signal });
    }
    for (const [index, hook] of verifier.collect.entries()) {
      if (hook.service !== service) continue;
      const { command, seconds, user } = hook;
      const job = { id: `collect.${hashOf([step]).slice(0, 8)}.${index}`, command, timeoutMs: seconds * 1000, signal };
      const { exitCode } = await (service === mainService
        ? held.as(user ?? spec.user).run(job)
        : backend.runInService(spec.name, service, hook));
      if (exitCode !== 0)
        collected.problems.push(`collect command ${index + 1} failed (${exitCode ?? 'no exit code'})`);
    }
    for (const artifact of artifactsOf(verifier).filter((each) => each.service === service)) {
      try {
        const found = await backend.readTree(spec.name, { service, path: artifact.source, maxBytes: bytesLeft });
        const entries = safePartOf(artifact, found ?? []);
        if (entries.length === 0) collected.problems.push(`${artifact.source} is absent`);
        for (const entry of entries) {
          collected.entries.push(entry);
          bytesLeft -= entry.kind === 'file' ? entry.content.length : 0;
        }
      } catch (error) {
        // The agent decides what is at the path, so an engine that answers with a refusal has not failed.
        if (!(error instanceof TooLargeError || (error instanceof EngineError && error.status))) throw error;
        collected.problems.push(`${artifact.source} cannot be read: ${clip(error.message, 200)}`);
      }
    }
  }
  return collected;
}

/** Without what it excludes, and without links that would hand the verifier its own answers. */
function safePartOf({ source, exclude }: Artifact, entries: readonly TreeEntry[]): TreeEntry[] {
  const top = source.slice(1);
  const inside = (path: string): string => path.slice(top.length + 1);
  const isExcluded = globMatcher(exclude);
  const links = entries.flatMap((entry) =>
    entry.kind === 'link' ? [[toBytes(inside(entry.path)), toBytes(entry.target)] as const] : [],
  );
  const peeking = new Set(peekingLinks(new Map(links), toBytes(source)));
  const placeable = entries.filter(({ path }) => Buffer.byteLength(path) <= longestPathBytes);
  return placeable.filter(({ kind, path }) =>
    path === top
      ? kind !== 'link'
      : isWithin(path, top) && !isExcluded(inside(path)) && !peeking.has(toBytes(inside(path))),
  );
}
