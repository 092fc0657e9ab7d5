import type { StackRules } from '../../../core/checks/stack.ts';
import { InputError } from '../../../core/errors.ts';
import { type EventOf, eventsOfType } from '../../../core/events.ts';
import { subtree } from '../../../core/file-tree.ts';
import { hashOf } from '../../../core/fingerprint.ts';
import { gradingSandbox } from '../../../core/gradings.ts';
import { formatBytes, limits } from '../../../core/limits.ts';
import { quote } from '../../../core/parse.ts';
import { addressOf } from '../../../core/stack/address.ts';
import { failedStack, type StackOutcome } from '../../../core/stack/outcome.ts';
import { composeFileAmong } from '../../../core/stack/submitted-project.ts';
import { clip, clipToFit, paragraphs } from '../../../core/text.ts';
import { RunLog } from '../../../db/run-log.ts';
import type { StepContext } from '../../context.ts';
import { InspectionError, withInspector } from '../../inspection/inspector.ts';
import { leftOutBy } from '../../inspection/plan-stack.ts';
import { type Backend, imagesSuffix, SandboxLostError, type SubmittedStack } from '../../sandbox/backend.ts';
import type { Submission } from '../submission.ts';
import { buildStack, type StackSource } from './build-stack.ts';
import { type Ports, Probe, type Probed } from './probe.ts';
import { type Look, startServices } from './start-services.ts';

const planningSeconds = 20;

/**
 * The submission's stack, as the checks of one snapshot share it. How it first came up is in the run's log, and stands.
 * All else is on the engine, under names that follow from the run, so any attempt at a check can take it over.
 */
export class SharedStack {
  readonly #name: string;
  /** The images outlast the containers, which may have to be made again. */
  readonly #imagesName: string;
  readonly #probe: Probe;
  readonly #services: SubmittedStack;

  constructor(
    private readonly context: StepContext,
    private readonly backend: Backend,
    private readonly rules: StackRules,
    readonly submission: Submission,
    private readonly snapshot: string | null,
  ) {
    const { id: runId, task } = context.run;
    this.#name = `${runId}-${gradingSandbox(task, { snapshot: snapshot ?? undefined })}-stack`;
    this.#imagesName = this.#name + imagesSuffix;
    this.#probe = new Probe(backend, { name: this.#name, runId }, context.signal);
    this.#services = backend.submittedStack(this.#name, runId);
  }

  /** The first check to ask builds and starts it. */
  async outcome(): Promise<EventOf<'stack'>> {
    const { snapshot, context } = this;
    const { log } = context.run;
    const recorded = eventsOfType(log.events, 'stack').find((event) => event.snapshot === snapshot);
    if (recorded) return recorded;
    await log.append([{ type: 'stack_starting', snapshot }], { key: `${this.#name}/starting` });
    const outcome = await this.#bringUp();
    await log.append([{ type: 'stack', snapshot, seed: await seedOf(context), ...outcome }], { key: this.#name });
    return this.outcome();
  }

  /** Runs a check's scenario on a stack that came up ready. One that has since crashed or hung is started anew first. */
  async play(check: { id: string; timeoutSeconds: number }, scenario: string): Promise<Probed> {
    const { address, seed, services } = await this.outcome();
    const ports = { outer: this.rules.port ?? 0, inner: address?.port ?? 0 };
    const id = `check.${hashOf(check.id).slice(0, 16)}`;
    const stands = await this.backend.isAlive(this.#name);
    if (!(stands && ((await this.#probe.hasStarted(id)) || (await this.#isAsItCameUp(services, ports))))) {
      const { failure, unready, output } = await this.#bringUp();
      const cause = failure?.detail ?? unready;
      if (cause) return { failure: `the stack did not come up again: ${cause}`, exchanges: [], output };
    }

    const seconds = check.timeoutSeconds;
    const probed = await this.#probe.play(id, ports, { scenario, seed: hashOf([seed, check.id]), seconds });
    if (probed.failure === null) return probed;
    // This also shows that the engine still has every service, without which the failure would not be the submission's.
    const logs = await this.#logsOf(services.map(({ name }) => name)).catch(async (error) => {
      if (error instanceof SandboxLostError) await this.backend.remove(this.#name);
      throw error;
    });
    return { ...probed, output: paragraphs(probed.output, logs) };
  }

  async remove(): Promise<void> {
    this.detach();
    await this.backend.remove(this.#name);
    await this.backend.remove(this.#imagesName);
  }

  detach(): void {
    this.#probe.detach();
  }

  async #isAsItCameUp(services: StackOutcome['services'], ports: Ports): Promise<boolean> {
    try {
      for (const { name, state } of services) {
        if (state === 'running' && (await this.#services.stateOf(name)).state !== 'running') return false;
      }
    } catch (error) {
      if (error instanceof SandboxLostError) return false;
      throw error;
    }
    return (await this.#probe.look(ports, this.rules.ready)) === null;
  }

  async #bringUp(): Promise<StackOutcome> {
    const { context, rules } = this;
    const source = await this.#read();
    if ('failure' in source) return source;
    const built = await buildStack(context, this.backend, this.#imagesName, source);
    if ('failure' in built) return failedStack('FAIL', briefly(built.failure), clip(built.log, limits.outputKeptBytes));

    const { stack } = built;
    const found = rules.port === null ? null : addressOf(stack, rules.port);
    const address = typeof found === 'string' ? null : found;
    const look: Look = async (states) => {
      if (!address) return { unready: typeof found === 'string' ? found : null, canChange: false };
      const { state } = states.find(({ name }) => name === address.service) ?? {};
      const service = `service ${quote(address.service)}`;
      if (state === 'created' || state === 'exited') return { unready: `${service} is not running`, canChange: false };
      const problem = await this.#probe.look({ outer: rules.port ?? 0, inner: address.port }, rules.ready);
      return { unready: problem && briefly(`${service} is not ready: ${problem}`), canChange: true };
    };
    const outputWith = (logs: string): string =>
      paragraphs(...clipToFit([built.log, logs], limits.outputKeptBytes - 2));

    await this.#probe.create(subtree(await context.run.taskFiles(), 'tests'));
    try {
      await this.#services.create(stack, { memoryMb: rules.memoryMb, called: address?.service });
      const { states, unready } = await startServices(this.#services, stack, look, context.signal);
      // An engine that has restarted meanwhile has ended the services, and the probe with them.
      if (!(await this.backend.isAlive(this.#name))) throw new SandboxLostError('the stack was stopped from outside');
      const services = states.map((state) => ({
        ...state,
        isDatabase: !!source.plan.services.get(state.name)?.isDatabase,
      }));
      const output = outputWith(await this.#logsOf([...stack.services.keys()]));
      return { failure: null, services, address, unready, output };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return failedStack('FAIL', briefly(error.message), outputWith(''));
    }
  }

  /** The source-only copy and what it asks for, unless that settles the outcome. */
  async #read(): Promise<StackSource | StackOutcome> {
    const { rules, submission } = this;
    const isLeftOut = leftOutBy(rules);
    const entries = (await submission.all()).filter(({ path }) => !isLeftOut(path));
    const path = composeFileAmong(entries.filter(({ kind }) => kind !== 'folder').map((entry) => entry.path));
    if (!path) return failedStack('NOT_ATTEMPTED', 'there is no Compose file');
    if (entries.reduce((sum, entry) => sum + ('size' in entry ? entry.size : 0), 0) > limits.stackSourceBytes) {
      return failedStack('FAIL', `the source-only copy is over the limit of ${formatBytes(limits.stackSourceBytes)}`);
    }
    const files = await submission.copyOf(entries);
    const plan = await withInspector(planningSeconds, (ask) => ask(path, 'planStack', files, path, rules)).catch(
      (error) => {
        if (error instanceof InspectionError) return error.message;
        throw error;
      },
    );
    if (typeof plan !== 'string') return { plan, files, rules };
    return failedStack('FAIL', briefly(plan.replaceAll('\n', '; ')), clip(plan, limits.outputKeptBytes));
  }

  async #logsOf(names: readonly string[]): Promise<string> {
    const logOf = async (name: string): Promise<string> => `== Service ${name}\n${await this.#services.outputOf(name)}`;
    return paragraphs(...(await Promise.all(names.map(logOf))));
  }
}

/** For a verdict's one line. */
export function briefly(text: string): string {
  return clip(text, 600)
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim();
}

/** A run has one seed. A regrade takes its parent's, so that only a changed task changes a verdict. */
async function seedOf({ run, db }: StepContext): Promise<string> {
  const { parent, salt } = run.definition;
  const inherited = parent?.kind === 'regrade' ? await RunLog.readEvents(db, parent.id) : [];
  const [earlier] = eventsOfType([...run.events, ...inherited], 'stack');
  return earlier?.seed ?? hashOf([salt, 'scenarios']).slice(0, 16);
}
