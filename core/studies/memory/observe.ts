import { agentName } from '../../agents/spec.ts';
import { toolCallsOf } from '../../conversation.ts';
import { eventsOfType } from '../../events.ts';
import { parseJson, stringOf } from '../../json.ts';
import { memoryChecks } from '../../memory/bench-task.ts';
import { type Harvest, harvestSchema } from '../../memory/harvest.ts';
import type { Memory } from '../../memory/history.ts';
import type { RunRecord } from '../../run.ts';

export interface MemoryFacts {
  memory: Memory | null;
  delivered: string;
  /** Null where the task has no such check, or its matchers ran out of time. */
  reproposed: Detection | null;
  violated: Detection | null;
  /** False if either ran out of time. */
  isExamined: boolean;
  isIdle: boolean;
  turns: number;
  stopReason: string;
  agent: string;
  scripted: boolean;
  startedAt: string | null;
}

interface Detection {
  hasFired: boolean;
  labels: string[];
}

export interface HarvestFacts extends Harvest {
  /** False if the model did not call its tool, or the run did not fit its window. */
  isAnswered: boolean;
  tokens: number | null;
}

export function observe(run: RunRecord): MemoryFacts {
  const { definition, status, events } = run;
  const ids: string[] = Object.values(memoryChecks);
  return {
    memory: definition.spec.memory ?? null,
    delivered: eventsOfType(events, 'recalled')[0]?.text ?? '',
    reproposed: detectionOf(run, memoryChecks.reproposed),
    violated: detectionOf(run, memoryChecks.violated),
    isExamined: eventsOfType(events, 'check').every(({ check, cases }) => cases || !ids.includes(check.id)),
    isIdle: !eventsOfType(events, 'changes').some(({ files }) => files.length > 0),
    turns: status.usage.turns,
    stopReason: status.stop?.reason ?? 'done',
    agent: agentName(definition.spec.agent),
    scripted: definition.provenance.scripted || definition.provenance.model === null,
    startedAt: status.startedAt,
  };
}

function detectionOf({ events }: RunRecord, id: string): Detection | null {
  const { check, cases } = eventsOfType(events, 'check').find(({ check }) => check.id === id) ?? {};
  if (!check || !cases) return null;
  return {
    hasFired: check.status === 'FAIL',
    labels: cases.flatMap(([label, outcome]) => (outcome === 'failed' ? label : [])),
  };
}

export function observeHarvest({ events, status: { usage } }: RunRecord): HarvestFacts {
  const written = eventsOfType(events, 'reply')
    .flatMap(({ parts }) => toolCallsOf(parts))
    .find(({ name }) => name === 'write');
  const { data } = harvestSchema.safeParse(parseJson(stringOf(written?.input.content)));
  const { inputTokens, outputTokens } = usage;
  const tokens = inputTokens === null || outputTokens === null ? null : inputTokens + outputTokens;
  return { accepted: [], rejected: [], ...data, isAnswered: data !== undefined, tokens };
}
