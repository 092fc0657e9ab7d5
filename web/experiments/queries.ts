import {
  keepPreviousData,
  type UseMutationResult,
  type UseQueryResult,
  useMutation,
  useQuery,
} from '@tanstack/react-query';
import { allPages } from '../../core/all-pages.ts';
import type { Experiment, ShownCell } from '../../core/experiments/experiment.ts';
import type { Reading } from '../../core/experiments/reading.ts';
import type { ExperimentReport } from '../../core/experiments/report.ts';
import { queryClient } from '../service/query-client.ts';
import { api } from '../service/session.ts';

export const liveMs = 2000;
/** An ended one can be extended from elsewhere. */
const endedMs = 15_000;
/** A report's tests take a while on many runs. */
const reportMs = 6000;

export function useExperiment(id: string): UseQueryResult<Experiment> {
  return useQuery({
    queryKey: ['experiment', id],
    queryFn: () => api().experiments.get(id),
    refetchInterval: ({ state }) => (state.data && !state.data.endedAt ? liveMs : endedMs),
  });
}

/** What is read while an experiment runs is read once more when it stops. */
function following(
  { state, endedAt }: Experiment,
  everyMs: number,
): { stage: unknown[]; refetchInterval: number | false } {
  return { stage: [state, endedAt], refetchInterval: endedAt ? false : everyMs };
}

export function useReport(experiment: Experiment, reading: Reading): UseQueryResult<ExperimentReport> {
  const { stage, refetchInterval } = following(experiment, reportMs);
  return useQuery({
    queryKey: ['report', experiment.id, reading, stage],
    queryFn: () => api().experiments.report(experiment.id, reading),
    refetchInterval,
    placeholderData: keepPreviousData,
  });
}

/** Of some tasks, by their digests. */
export function useCells(experiment: Experiment, task: string[]): UseQueryResult<ShownCell[]> {
  const { stage, refetchInterval } = following(experiment, liveMs);
  return useQuery({
    queryKey: ['cells', experiment.id, task, stage],
    queryFn: () => allPages((query) => api().experiments.cells(experiment.id, { ...query, task })),
    refetchInterval,
    placeholderData: (cells, before) => (String(before?.queryKey[2]) === String(task) ? cells : undefined),
  });
}

/** A command that answers with the experiment as it then is. */
export function useCommand(
  send: () => Promise<Experiment>,
  onDone?: () => void,
): UseMutationResult<Experiment, Error, void> {
  return useMutation({
    mutationFn: send,
    onSuccess: async () => {
      await queryClient.invalidateQueries({ queryKey: ['experiment'] });
      onDone?.();
    },
  });
}
