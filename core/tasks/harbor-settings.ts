import type { Compose } from '../compose/compose.ts';
import type { Access, Environment, Network, TaskStep, Verifier } from './environment.ts';
import type { EnvironmentTable, HarborTables, StepTable } from './harbor-tables.ts';

/** The other files of a task, on which the meaning of its task.toml depends. */
export interface TaskFiles {
  has(path: string): boolean;
  /** The compose file of a folder, if it has one. */
  compose(folder: string): Compose | null;
  instruction(path: string): string;
}

/** Harbor's rules of inheritance, from a step to its task and from a verifier to the agent's environment. */
export class HarborSettings {
  constructor(
    private readonly tables: HarborTables,
    private readonly files: TaskFiles,
    /** A task with a `[proctor]` table has safer defaults: no network, and a fresh sandbox for grading. */
    private readonly isProctors: boolean,
  ) {}

  environment(table = this.tables.environment, folder = 'environment'): Environment {
    const { docker_image: image } = table;
    return {
      folder,
      image: image ?? null,
      builds: !image && this.files.has(`${folder}/Dockerfile`),
      compose: this.files.compose(folder),
      buildSeconds: table.build_timeout_sec,
      workdir: table.workdir ?? null,
      network: this.baseline(table),
      cpus: table.cpus ?? null,
      memoryMb: table.memory_mb ?? table.memory ?? null,
      storageMb: table.storage_mb ?? table.storage ?? null,
      env: table.env,
      healthcheck: table.healthcheck ?? null,
    };
  }

  agent(step?: StepTable): Access {
    return this.access('agent', step, this.baseline(this.tables.environment));
  }

  verifier(step?: StepTable): Verifier {
    const levels = step ? [this.tables, step] : [this.tables];
    const stated = levels.map(({ verifier }) => verifier.environment_mode ?? (verifier.environment && 'separate'));
    const mode = stated.findLast(Boolean) ?? (this.isProctors && this.tables.steps.length === 0 ? 'fresh' : 'shared');
    const environment = mode === 'separate' ? this.verifierEnvironment(step) : null;
    const bundlesTests = environment !== null && environment.folder !== 'environment';
    return {
      mode,
      ...this.access('verifier', step, environment?.network ?? this.baseline(this.tables.environment)),
      env: { ...this.tables.verifier.env, ...step?.verifier.env },
      environment,
      tests: bundlesTests ? [] : ['tests', ...(step ? [`steps/${step.name}/tests`] : [])],
      collect: levels
        .flatMap(({ verifier }) => verifier.collect)
        .map(({ command, service, user = null, timeout_sec: seconds }) => ({ command, service, user, seconds })),
      artifacts: levels
        .flatMap(({ artifacts }) => artifacts)
        .map(({ destination = null, ...artifact }) => ({ ...artifact, destination })),
    };
  }

  step(step: StepTable): TaskStep {
    const { name, healthcheck = null, min_reward: least = {} } = step;
    return {
      name,
      instruction: this.files.instruction(`steps/${name}/instruction.md`),
      agent: this.agent(step),
      seconds: step.agent.timeout_sec ?? this.tables.agent.timeout_sec ?? null,
      healthcheck,
      verifier: this.verifier(step),
      minRewards: typeof least === 'number' ? { reward: least } : least,
    };
  }

  /** The nearest image that is the verifier's own, or else the agent's, with the nearest settings. */
  private verifierEnvironment(step: StepTable | undefined): Environment | null {
    const { tables, files } = this;
    const own = step?.verifier.environment ?? tables.verifier.environment;
    const table = own ?? tables.environment;
    const places = [
      ...(step ? [{ folder: `steps/${step.name}/tests`, image: step.verifier.environment?.docker_image }] : []),
      { folder: 'tests', image: tables.verifier.environment?.docker_image },
    ];
    for (const { folder, image } of places) {
      if (image || files.has(`${folder}/Dockerfile`) || files.compose(folder))
        return this.environment({ ...table, docker_image: image }, folder);
    }
    return own ? this.environment({ ...own, docker_image: tables.environment.docker_image }) : null;
  }

  private access(role: 'agent' | 'verifier', step: StepTable | undefined, baseline: Network): Access {
    const mode = step?.[role].network_mode ?? this.tables[role].network_mode;
    return { user: step?.[role].user ?? this.tables[role].user ?? null, network: mode ? networkOf(mode) : baseline };
  }

  private baseline({ network_mode: mode, allow_internet: allowsInternet }: EnvironmentTable): Network {
    if (mode) return networkOf(mode);
    if (allowsInternet !== undefined) return allowsInternet ? 'public' : 'none';
    return this.isProctors ? 'none' : 'default';
  }
}

function networkOf(mode: string): Network {
  return mode === 'public' ? 'public' : 'none';
}
