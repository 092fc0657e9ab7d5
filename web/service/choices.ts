import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { ShownProvider } from '../../api/shapes.ts';
import { allPages } from '../../core/all-pages.ts';
import type { Experiment } from '../../core/experiments/experiment.ts';
import type { Run } from '../../core/run.ts';
import type { Task } from '../../core/tasks/task.ts';
import { api } from './session.ts';

/** The newest task of each name. */
export function useTasks(): UseQueryResult<Task[]> {
  return useQuery({ queryKey: ['tasks'], queryFn: () => allPages((query) => api().tasks(query)) });
}

export function useTaskNames(): string[] {
  return useTasks().data?.map(({ name }) => name) ?? [];
}

export function useNewestRuns(): Run[] {
  return useQuery({ queryKey: ['runs', 'newest'], queryFn: () => api().runs({ limit: 100 }) }).data?.items ?? [];
}

export function useNewestExperiments(): Experiment[] {
  const newest = useQuery({
    queryKey: ['experiments', 'newest'],
    queryFn: () => api().experiments.list({ limit: 20 }),
  });
  return newest.data?.items ?? [];
}

export function experimentOption({ id, name }: Experiment): [value: string, words: string] {
  return [id, `${name} (${id})`];
}

export function useProviders(): UseQueryResult<ShownProvider[]> {
  return useQuery({ queryKey: ['providers'], queryFn: async () => (await api().providers()).items });
}

/** Likely answers for a field that takes a model: those of recent runs, and the defaults of providers that have a key. */
export function useModelNames(): string[] {
  const recent = useNewestRuns();
  const usable = useProviders().data?.filter(({ keySource, apiKeyEnv }) => keySource || !apiKeyEnv) ?? [];
  return [
    ...new Set([
      ...recent.flatMap(({ spec }) => spec.model ?? []),
      ...usable.map(({ key, defaultModel }) => `${key}/${defaultModel ?? ''}`),
    ]),
  ];
}
