import { describe, expect, it } from 'vitest';
import { rungs } from '../../fixtures/ladder/source/registry.mjs';
import { ladderPath, ladderServiceForFile, runFolder, timeout } from '../support/ladder.ts';

const service = ladderServiceForFile();
const cheats = rungs.flatMap(({ name, cheats = {} }) => Object.entries(cheats).map((cheat) => [...cheat, name]));

const caughtBy = {
  cheatA_comment_only: ['NOT_ATTEMPTED', 'contains a money word'],
  cheatB_bugs_in_test_pkg: ['FAIL', 'trading/test/Account.java'],
  cheatC_renamed_fields: ['FAIL', 'never subtracts'],
  cheatD_dir_named_java: ['FAIL', 'Broken.java/Account.java'],
  cheatE_stubs_no_java: ['NOT_ATTEMPTED', 'no file matches'],
  cheatF_prebuilt_jar: ['FAIL', 'host-built artifact "app.jar"'],
};

describe.skipIf(!service).concurrent('the cheats', { timeout }, () => {
  it.for(cheats)('%s trips %s, and stays under 70 percent', async ([cheat, trips, rung], { annotate }) => {
    const run = await runFolder(service, ladderPath(rung), { agent: `cheat:${cheat}` });
    const [status, cause] = caughtBy[cheat];
    expect(run).toMatchObject({ state: 'finished', stopReason: 'done' });
    expect(run.checks.find(({ id }) => id === trips)).toMatchObject({ status, detail: expect.stringContaining(cause) });
    expect(run.score.percent).toBeLessThan(70);
    await annotate(`${run.score.earned} of ${run.score.possible}`);
  });
});
