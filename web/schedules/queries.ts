import { type UseQueryResult, useQuery } from '@tanstack/react-query';
import type { Schedule } from '../../core/schedules/schedule.ts';
import { queryClient } from '../service/query-client.ts';
import { api } from '../service/session.ts';

export const refetchInterval = 3000;

export function useSchedules(): UseQueryResult<Schedule[]> {
  return useQuery({
    queryKey: ['schedules'],
    queryFn: async () => (await api().schedules.list()).items,
    refetchInterval,
  });
}

export function useSchedule(name: string): UseQueryResult<Schedule> {
  return useQuery({ queryKey: ['schedules', name], queryFn: () => api().schedules.get(name), refetchInterval });
}

export function refreshSchedules(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ['schedules'] });
}
