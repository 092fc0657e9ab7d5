import type Docker from 'dockerode';
import { mainService } from '../../core/compose/harbor.ts';
import { InputError } from '../../core/errors.ts';
import { assertPlainName, type SandboxSpec } from './backend.ts';
import { Container } from './docker-container.ts';
import { type Engine, imageLabel, nullOn } from './docker-engine.ts';
import { labels, sharedNetwork } from './docker-options.ts';

/** Workers may share an engine. One that was taken for dead must not be able to touch what another has made since. */
export interface Owner {
  installation: string;
  worker: string;
}

type Labelled = Pick<SandboxSpec, 'name' | 'runId'> & Pick<Owner, 'worker'>;

/**
 * Without an address on the bridge, the host's own ports are out of reach too. A stack's way out carries nothing
 * between its containers, which would otherwise get past the networks that divide them.
 */
const networkKinds = {
  inside: { Internal: true, Options: { 'com.docker.network.bridge.inhibit_ipv4': 'true' } },
  outside: { Internal: false, Options: { 'com.docker.network.bridge.enable_icc': 'false' } },
};

/** The containers, networks, volumes and submitted images of one sandbox. Their labels are the only record of them. */
export class Parts {
  readonly engine: Engine;
  readonly main: Container;
  /** The network through which a stack reaches the outside. */
  readonly wayOut: string;
  readonly #owner: Owner;
  readonly #name: string;

  constructor(engine: Engine, owner: Owner, name: string) {
    assertPlainName(name);
    this.engine = engine;
    this.#owner = owner;
    this.#name = name;
    this.main = new Container(engine, `proctor-${owner.worker}-${name}`, `sandbox ${name}`);
    this.wayOut = this.nameOf('_outside');
  }

  /** Every sandbox of the installation's of which any part is left. */
  static async list(engine: Engine, installation: string): Promise<Labelled[]> {
    const wanted = { [labels.installation]: installation };
    const [{ containers, networks, volumes }, images] = await Promise.all([
      find(engine, wanted),
      findImages(engine, wanted),
    ]);
    const all = [...containers, ...networks, ...volumes, ...images].map(({ Labels }) => {
      const [worker = '', name = '', runId = ''] = [labels.worker, labels.name, labels.runId].map(
        (key) => Labels?.[key],
      );
      return [`${worker} ${name}`, { worker, name, runId }] as const;
    });
    return [...new Map(all).values()];
  }

  /** Parts that are not from a Compose file start with an underscore, which its names cannot. */
  nameOf(part: string): string {
    return `${this.main.name}--${part}`;
  }

  labelsOf(runId: string): Record<string, string> {
    return { ...this.#identity(), [labels.runId]: runId };
  }

  container(service: string): Container {
    return service === mainService ? this.main : this.sidecar(service);
  }

  /** Never the sandbox itself, whatever its name. */
  sidecar(service: string): Container {
    assertPlainName(service);
    return new Container(this.engine, this.nameOf(service), `service ${service}`);
  }

  /** A container that should already exist. */
  async service(service: string): Promise<Container> {
    const container = this.container(service);
    if (await container.inspect()) return container;
    await this.main.inspectOrLose();
    throw new InputError(`sandbox ${this.#name} has no service ${service}; name one from its Compose file`);
  }

  async createNetwork(Name: string, runId: string): Promise<void> {
    const kind = networkKinds[Name === this.wayOut ? 'outside' : 'inside'];
    await this.engine
      .call(`create a network for ${this.main.title}`, (docker, abortSignal) =>
        docker.createNetwork({ Name, ...kind, CheckDuplicate: true, Labels: this.labelsOf(runId), abortSignal }),
      )
      .catch(nullOn(409));
  }

  async createVolume(Name: string, runId: string): Promise<void> {
    await this.engine.call(`create a volume for ${this.main.title}`, (docker, abortSignal) =>
      docker.createVolume({ Name, Labels: this.labelsOf(runId), abortSignal }),
    );
  }

  async setNetwork(on: boolean): Promise<void> {
    const { Labels } = (await this.main.inspectOrLose()).Config;
    const { containers } = await find(this.engine, this.#identity());
    for (const { Id, Labels: own } of containers) {
      const container = new Container(this.engine, Id, this.main.title);
      const wayOut = own[labels.wayOut];
      if (!wayOut) continue;
      if (on && wayOut === sharedNetwork) await container.leave('none');
      else if (on) await this.createNetwork(wayOut, Labels[labels.runId] ?? '');
      await (on ? container.join(wayOut) : container.leave(wayOut));
    }
  }

  async remove(): Promise<void> {
    const [{ containers, networks, volumes }, images] = await Promise.all([
      find(this.engine, this.#identity()),
      findImages(this.engine, this.#identity()),
    ]);
    await Promise.all(containers.map(({ Id }) => new Container(this.engine, Id, this.main.title).remove()));
    const removeRest = (part: (docker: Docker) => Docker.Network | Docker.Volume): Promise<unknown> =>
      this.engine.call(`remove ${this.main.title}`, (docker) => part(docker).remove()).catch(nullOn(404));
    await Promise.all([
      ...networks.map(({ Id }) => removeRest((docker) => docker.getNetwork(Id))),
      ...volumes.map(({ Name }) => removeRest((docker) => docker.getVolume(Name))),
    ]);
    for (const { Id } of images) {
      const removal = this.engine.call(`remove an image of ${this.main.title}`, (docker) =>
        docker.getImage(Id).remove({ force: true, noprune: true }),
      );
      await removal.catch(nullOn(404));
    }
  }

  #identity(): Record<string, string> {
    const { installation, worker } = this.#owner;
    return { [labels.installation]: installation, [labels.worker]: worker, [labels.name]: this.#name };
  }
}

interface Found {
  containers: Docker.ContainerInfo[];
  networks: Docker.NetworkInspectInfo[];
  volumes: Docker.VolumeInspectInfo[];
}

function findImages(engine: Engine, wanted: Record<string, string>): Promise<Docker.ImageInfo[]> {
  const filters = filtersFor({ ...wanted, [imageLabel]: 'submitted' });
  return engine.call('list images', (docker, abortSignal) => docker.listImages({ filters, abortSignal }));
}

function filtersFor(wanted: Record<string, string>): { label: string[] } {
  return { label: Object.entries(wanted).map((pair) => pair.join('=')) };
}

function find(engine: Engine, wanted: Record<string, string>): Promise<Found> {
  const filters = filtersFor(wanted);
  return engine.call('list sandboxes', async (docker, abortSignal) => {
    const [containers, networks, { Volumes }] = await Promise.all([
      docker.listContainers({ all: true, filters, abortSignal }),
      docker.listNetworks({ filters, abortSignal }),
      docker.listVolumes({ filters, abortSignal }),
    ]);
    return { containers, networks, volumes: Volumes ?? [] };
  });
}
