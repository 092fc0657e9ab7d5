import Docker from 'dockerode';

/** All that the engine holds of a run, asked for directly and not through a backend. */
export async function partsOf(runId: string) {
  const engine = new Docker();
  const filters = { label: [`proctor.run=${runId}`] };
  const [containers, networks, { Volumes: volumes }, images] = await Promise.all([
    engine.listContainers({ all: true, filters }),
    engine.listNetworks({ filters }),
    engine.listVolumes({ filters }),
    engine.listImages({ filters }),
  ]);
  return { containers, networks, volumes: volumes ?? [], images };
}

export const noParts = { containers: [], networks: [], volumes: [], images: [] };

/** The running container of one of a run's services. */
export async function serviceOf(runId: string, name: string) {
  const { containers } = await partsOf(runId);
  const found = containers.find(({ Names, State }) => State === 'running' && Names[0].endsWith(`--${name}`));
  return found && new Docker().getContainer(found.Id);
}
