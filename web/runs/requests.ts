import { type UseMutationResult, type UseQueryResult, useMutation, useQuery } from '@tanstack/react-query';
import { navigate } from 'wouter/use-browser-location';
import { InputError } from '../../core/errors.ts';
import type { Run } from '../../core/run.ts';
import type { Task } from '../../core/tasks/task.ts';
import { addressOf } from '../address.ts';
import { queryClient } from '../service/query-client.ts';
import { api } from '../service/session.ts';

export function useRun(id: string): UseQueryResult<Run> {
  return useQuery({
    queryKey: ['run', id],
    queryFn: () => api().run(id),
    refetchInterval: ({ state }) => !state.data?.endedAt && !(state.error instanceof InputError) && 1000,
  });
}

/** The very task that the run had, whatever has been uploaded under its name since. */
export function useTaskOf({ task: { digest } }: Run): Task | undefined {
  return useQuery({ queryKey: ['task', digest], queryFn: () => api().task(digest), staleTime: Infinity }).data;
}

function keep(run: Run): void {
  queryClient.setQueryData(['run', run.id], run);
}

type Command = { action: 'pause' | 'resume' | 'cancel' | 'intervene'; body?: object };

export function useControl(id: string): UseMutationResult<Run, Error, Command> {
  return useMutation({ mutationFn: ({ action, body }: Command) => api().control(id, action, body), onSuccess: keep });
}

/** A request that makes a run, which is then opened. */
export function useNewRun<Input>(start: (input: Input) => Promise<Run>): UseMutationResult<Run, Error, Input> {
  return useMutation({
    mutationFn: start,
    onSuccess(run) {
      keep(run);
      navigate(addressOf(['runs', run.id]));
    },
  });
}
