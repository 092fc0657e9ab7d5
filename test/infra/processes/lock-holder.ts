import { loadConfig } from '../../../infra/config.ts';
import { lockHome } from '../../../infra/home.ts';

await lockHome(loadConfig().home);
console.log('true');
process.stdin.resume();
