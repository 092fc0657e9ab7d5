export { experiment } from './experiment.ts';
export { run } from './run.ts';
export { session } from './session.ts';
