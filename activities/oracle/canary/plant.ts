import type { ReportFormat } from '../../../core/checks/tests.ts';

/** How one test runner gets a canary, given a folder. It leaves its traces there as `due`, `promised` and `tripped`. */
export type Plant = (place: { token: string; folder: string; format: ReportFormat }) => {
  /** By their paths in the folder. */
  files: Record<string, string>;
  /** Shell assignments for the check's command. */
  exports: string;
  /** Commands for before and after it, which may fail. */
  install?: string;
  uninstall?: string;
};
