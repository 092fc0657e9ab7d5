export { errand } from './errand.ts';
export { experiment } from './experiment.ts';
export { night } from './night.ts';
export { run } from './run.ts';
export { session } from './session.ts';
