import { InputError } from '../../core/errors.ts';
import type { Design } from '../../core/experiments/design.ts';
import { experimentStateOf } from '../../core/experiments/status.ts';
import { listOf } from '../../core/schedules/changes.ts';
import type { ScheduleRecord, ScheduleRequest } from '../../core/schedules/schedule.ts';
import { getExperiment } from '../../db/experiments.ts';
import { saveSchedule } from '../../db/schedules.ts';
import { planExperiment } from '../experiments/plan.ts';
import type { Services } from '../services.ts';

/** Stores a schedule. Whatever would fail its first night is refused now, while somebody is awake. */
export async function putSchedule(services: Services, name: string, request: ScheduleRequest): Promise<void> {
  const { webhook, ...given } = request;
  await services.timers.check(given);
  const { design, blueprints } = await planExperiment(services, given.experiment);
  const tasks = given.pinTasks ? design.tasks.map(({ digest }) => digest) : given.experiment.tasks;
  const baseline = given.baseline === null ? null : await pinBaseline(services, given.baseline, design);
  const providers = blueprints.flatMap(({ definition: { provenance } }) => [provenance, provenance.judge]);
  await saveSchedule(services.db, {
    name,
    definition: { ...given, experiment: { ...given.experiment, tasks }, baseline },
    providers: [...new Set(providers.flatMap((used) => used?.provider ?? []))],
    ...(webhook !== undefined && { webhook: webhook === null ? null : sealed(services, webhook) }),
  });
}

/** Gives its id, since its name would soon mean a newer experiment. */
async function pinBaseline({ db }: Services, idOrName: string, { arms }: Design): Promise<string> {
  const { id, status, design } = await getExperiment(db, idOrName);
  const state = experimentStateOf(status);
  if (state !== 'finished')
    throw new InputError(`"baseline": experiment ${id} is ${state}; name one that has finished`);
  const theirs = design.arms.map(({ name }) => name);
  if (arms.some(({ name }) => theirs.includes(name))) return id;
  throw new InputError(`"baseline": arms are matched by name, and experiment ${id} has only ${listOf(theirs)}`);
}

function sealed({ sealer }: Services, url: string): ScheduleRecord['webhook'] {
  if (!sealer) throw new InputError('"webhook": storing its URL in an external database needs PROCTOR_SECRET; set it');
  return { origin: new URL(url).origin, sealedUrl: sealer.seal(url) };
}
