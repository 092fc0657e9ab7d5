import type { Report } from '../../core/analysis/report.ts';
import type { PlanComparison, PlanRequest } from '../../core/comparison/plan-comparison.ts';
import type { ComparisonRequest } from '../../core/comparison/request.ts';
import type { Leaderboard, LeaderboardQuery } from '../../core/leaderboard/shapes.ts';
import type { Http } from './http.ts';

export class ComparisonsClient {
  constructor(private readonly http: Http) {}

  runs(request: ComparisonRequest): Promise<Report> {
    return this.http.json('POST', ['comparisons'], { body: request });
  }

  plans(request: PlanRequest): Promise<PlanComparison> {
    return this.http.json('POST', ['comparisons', 'plans'], { body: request });
  }

  leaderboard(query: LeaderboardQuery = {}): Promise<Leaderboard> {
    return this.http.json('GET', ['leaderboard'], { query });
  }
}
