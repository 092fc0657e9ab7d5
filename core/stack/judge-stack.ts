import type { CheckOf } from '../checks/check-definition.ts';
import { type Finding, firstOf } from '../matching/findings.ts';
import { count } from '../render/figures.ts';
import type { StackOutcome } from './outcome.ts';
import { isHealthy, troubleOf } from './states.ts';

const databases =
  /^(postgres(ql)?|postgis|pgvector|timescaledb|cockroach|mysql|mariadb|mssql|mongo(db)?|cassandra|redis|valkey|memcached|elasticsearch|(cp-)?(kafka|zookeeper)|rabbitmq|flyway|liquibase)(-|$)/;

/** Databases, brokers and migration tools: what a submission runs, but did not write. */
export function isDatabase(image: string): boolean {
  const path = image.replace(/@.*/, '').replace(/:[^/]*$/, '');
  return path
    .split('/')
    .slice(-2)
    .some((part) => databases.test(part));
}

/** The verdict of a `compose` check. */
export function judgeStack(
  { healthy: needed = 0, ready }: Pick<CheckOf<'compose'>, 'healthy' | 'ready'>,
  { failure, services, unready }: StackOutcome,
): Finding {
  if (failure) return failure;
  if (ready) return unready ? { status: 'FAIL', detail: unready } : { status: 'PASS', detail: 'the stack is ready' };

  // A service that never started is the effect of another's trouble, so it is named last.
  const inOrder = services.toSorted((a, b) => Number(a.state === 'created') - Number(b.state === 'created'));
  const troubles = inOrder.flatMap((service) => troubleOf(service) ?? []);
  if (troubles.length > 0) return { status: 'FAIL', detail: firstOf(troubles) };
  const healthy = services.filter((service) => !service.isDatabase && isHealthy(service)).length;
  const tally = `${count(services.length, 'service')} started, with ${healthy} healthy apart from databases`;
  return healthy < needed
    ? { status: 'FAIL', detail: `${tally}; it needs ${needed}` }
    : { status: 'PASS', detail: tally };
}
