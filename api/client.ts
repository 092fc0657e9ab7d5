import { createParser } from 'eventsource-parser';
import type { AgentFolder } from '../core/agents/folder.ts';
import type { AgentSpec } from '../core/agents/spec.ts';
import type { Trajectory } from '../core/atif/schema.ts';
import type { RunEvent } from '../core/events.ts';
import type { ForkRequest } from '../core/fork.ts';
import type { InstructionRequest, WrittenInstruction } from '../core/from-commit/instruction.ts';
import type { Preflight } from '../core/preflight.ts';
import type { ModelChange, NewProvider, ProviderChange } from '../core/provider.ts';
import type { Pruned, PruneRequest } from '../core/pruning.ts';
import type { Run } from '../core/run.ts';
import type { Changes, WorkPart, WorkspaceFile } from '../core/run-files.ts';
import type { RunSpecInput } from '../core/run-spec.ts';
import type { ScoreByTurn } from '../core/score-by-turn.ts';
import type { Prediction } from '../core/swe-bench/prediction.ts';
import type { Task } from '../core/tasks/task.ts';
import { ComparisonsClient } from './clients/comparisons.ts';
import { ExperimentsClient } from './clients/experiments.ts';
import { Http, type Query } from './clients/http.ts';
import { ResultsClient } from './clients/results.ts';
import { SchedulesClient } from './clients/schedules.ts';
import { TokensClient } from './clients/tokens.ts';
import type { Page, ServiceInfo, ShownModel, ShownProvider } from './shapes.ts';

/** A typed client for the API. A browser has no `Buffer`, and reads files with `bytes` instead. */
export class Client extends Http {
  readonly experiments = new ExperimentsClient(this);
  readonly schedules = new SchedulesClient(this);
  readonly comparisons = new ComparisonsClient(this);
  readonly tokens = new TokensClient(this);
  readonly results = new ResultsClient(this);

  service(signal?: AbortSignal): Promise<ServiceInfo> {
    return this.json('GET', ['service'], { signal });
  }

  stopService(): Promise<object> {
    return this.json('POST', ['service', 'stop']);
  }

  prune(request: PruneRequest = {}): Promise<Pruned> {
    return this.json('POST', ['prune'], { body: request });
  }

  preflight(subjects: { model?: string; agent?: AgentSpec; task?: string } = {}): Promise<Preflight> {
    return this.json('POST', ['preflight'], { body: subjects });
  }

  uploadTask(archive: Uint8Array, query: { source?: string; path?: string } = {}): Promise<Task> {
    return this.json('POST', ['tasks'], { body: archive, query });
  }

  tasks(query: Query = {}): Promise<Page<Task>> {
    return this.json('GET', ['tasks'], { query });
  }

  task(nameOrDigest: string): Promise<Task> {
    return this.json('GET', ['tasks', nameOrDigest]);
  }

  uploadAgentFolder(archive: Uint8Array): Promise<AgentFolder> {
    return this.json('POST', ['agents'], { body: archive });
  }

  agentFolder(digest: string): Promise<AgentFolder> {
    return this.json('GET', ['agents', digest]);
  }

  submit(spec: RunSpecInput, query: { dryRun?: boolean; validation?: boolean } = {}): Promise<Run> {
    return this.json('POST', ['runs'], { body: spec, query });
  }

  runs(query: Query = {}): Promise<Page<Run>> {
    return this.json('GET', ['runs'], { query });
  }

  run(id: string): Promise<Run> {
    return this.json('GET', ['runs', id]);
  }

  control(id: string, action: 'pause' | 'resume' | 'cancel' | 'intervene', body: object = {}): Promise<Run> {
    return this.json('POST', ['runs', id, action], { body });
  }

  fork(id: string, request: ForkRequest): Promise<Run> {
    return this.json('POST', ['runs', id, 'fork'], { body: request });
  }

  /** With `start`, it has the run's snapshots graded unless they have been. */
  scoreByTurn(id: string, { start = false } = {}): Promise<ScoreByTurn> {
    return this.json(start ? 'POST' : 'GET', ['runs', id, 'score-by-turn']);
  }

  regrade(id: string, request: { task?: string } = {}): Promise<Run> {
    return this.json('POST', ['runs', id, 'regrade'], { body: request });
  }

  trajectory(id: string, query: Query = {}): Promise<Trajectory> {
    return this.json('GET', ['runs', id, 'trajectory'], { query });
  }

  prediction(id: string): Promise<Prediction> {
    return this.json('GET', ['runs', id, 'prediction']);
  }

  writeInstruction(request: InstructionRequest): Promise<WrittenInstruction> {
    return this.json('POST', ['instructions'], { body: request });
  }

  async artifacts(id: string): Promise<Buffer> {
    return Buffer.from(await this.bytes(['runs', id, 'artifacts']));
  }

  async diff(id: string): Promise<Buffer> {
    return Buffer.from(await this.bytes(['runs', id, 'diff']));
  }

  changes(id: string, query: WorkPart & { path?: string } = {}): Promise<Changes> {
    return this.json('GET', ['runs', id, 'changes'], { query });
  }

  files(id: string, query: WorkPart = {}): Promise<Page<WorkspaceFile>> {
    return this.json('GET', ['runs', id, 'files'], { query });
  }

  file(id: string, query: WorkPart & { path: string }): Promise<ArrayBuffer> {
    return this.bytes(['runs', id, 'file'], query);
  }

  events(id: string, query: Query = {}): Promise<Page<RunEvent>> {
    return this.json('GET', ['runs', id, 'events'], { query });
  }

  /** The events after `after`, as they happen, until the run ends or the connection does. */
  async *stream(id: string, after = 0, signal?: AbortSignal): AsyncGenerator<RunEvent> {
    const body = await this.send('GET', ['runs', id, 'events'], {
      query: { after },
      signal,
      headers: { accept: 'text/event-stream' },
    });
    const events: RunEvent[] = [];
    const parser = createParser({ onEvent: ({ data }) => events.push(JSON.parse(data)) });
    const decoder = new TextDecoder();
    try {
      for await (const chunk of body) {
        parser.feed(decoder.decode(chunk, { stream: true }));
        yield* events.splice(0);
      }
    } catch (cause) {
      throw this.unreachable(cause);
    }
  }

  providers(): Promise<Page<ShownProvider>> {
    return this.json('GET', ['providers']);
  }

  addProvider(provider: Pick<NewProvider, 'key'> & ProviderChange): Promise<ShownProvider> {
    return this.json('POST', ['providers'], { body: provider });
  }

  updateProvider(key: string, change: ProviderChange): Promise<ShownProvider> {
    return this.json('PATCH', ['providers', key], { body: change });
  }

  removeProvider(key: string): Promise<ShownProvider> {
    return this.json('DELETE', ['providers', key]);
  }

  lendKey(key: string, apiKey: string): Promise<ShownProvider> {
    return this.json('PUT', ['providers', key, 'lent-key'], { body: { apiKey } });
  }

  model(name: string, change?: ModelChange): Promise<ShownModel> {
    return this.json(change ? 'PATCH' : 'GET', ['models', name], { body: change });
  }
}
