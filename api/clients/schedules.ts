import type { Night } from '../../core/schedules/night.ts';
import type { Schedule, ScheduleRequestInput } from '../../core/schedules/schedule.ts';
import type { Page } from '../shapes.ts';
import type { Http, Query } from './http.ts';

export class SchedulesClient {
  constructor(private readonly http: Http) {}

  put(name: string, body: ScheduleRequestInput): Promise<Schedule> {
    return this.http.json('PUT', ['schedules', name], { body });
  }

  list(): Promise<Page<Schedule>> {
    return this.http.json('GET', ['schedules']);
  }

  get(name: string): Promise<Schedule> {
    return this.http.json('GET', ['schedules', name]);
  }

  delete(name: string): Promise<Schedule> {
    return this.http.json('DELETE', ['schedules', name]);
  }

  control(name: string, command: 'pause' | 'resume'): Promise<Schedule> {
    return this.http.json('POST', ['schedules', name, command]);
  }

  trigger(name: string): Promise<Night> {
    return this.http.json('POST', ['schedules', name, 'trigger']);
  }

  nights(name: string, query: Query = {}): Promise<Page<Night>> {
    return this.http.json('GET', ['schedules', name, 'nights'], { query });
  }

  night(name: string, number: number): Promise<Night> {
    return this.http.json('GET', ['schedules', name, 'nights', String(number)]);
  }
}
