export { run } from './run.ts';
export { session } from './session.ts';
