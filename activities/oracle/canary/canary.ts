import type { CheckOf } from '../../../core/checks/check-definition.ts';
import type { TreeEntry } from '../../../core/file-tree.ts';
import type { CanaryTraces } from '../../../core/reports/canary.ts';
import { formatOf } from '../../../core/reports/read-reports.ts';
import { stateFolder } from '../../sandbox/shell-scripts.ts';
import type { Grader } from '../grader.ts';
import type { Plant } from './plant.ts';
import { plantForPytest } from './pytest.ts';
import { allPlants, plantsFor } from './runners.ts';

/** A test that must fail, run among a check's tests. It passes if the code under test has rigged their runner. */
export class Canary {
  readonly #place: Parameters<Plant>[0];

  constructor(
    private readonly check: CheckOf<'tests'>,
    private readonly grader: Grader,
  ) {
    const token = grader.secretWord('canary');
    this.#place = { token, folder: `${stateFolder}/${token}`, format: check.format ?? formatOf(check.report ?? '') };
  }

  /** Gives the check's command, with what makes its runner take up the canary. */
  async plant(): Promise<string> {
    const { check, grader } = this;
    const plantings = (await this.#plants()).map((plant) => plant(this.#place));
    if (plantings.length === 0) return check.run;

    const { token } = this.#place;
    const files = plantings.flatMap(({ files }) => Object.entries(files));
    await grader.sandbox.upload(stateFolder, [
      // The command may run its tests as another user.
      { kind: 'folder', path: token, mode: 0o777 },
      ...files.map(
        ([path, text]): TreeEntry => ({
          kind: 'file',
          path: `${token}/${path}`,
          mode: 0o644,
          content: Buffer.from(text),
        }),
      ),
    ]);
    const command = plantings.flatMap(({ install }) => install ?? []).join('\n');
    if (command) await grader.exec('canary', { command, timeoutMs: 30_000 });
    return `export ${plantings.map(({ exports }) => exports).join(' ')}; ${check.run}`;
  }

  /** Also takes the canary out of the way of later checks. */
  async collect(): Promise<CanaryTraces> {
    const { token, folder } = this.#place;
    const uninstall = allPlants.flatMap((plant) => plant(this.#place).uninstall ?? []).join('; ');
    const script = `${uninstall}; for note in due promised tripped; do [ ! -e ${folder}/$note ] || echo $note; done`;
    const notes = await this.grader.sandbox.request({ script });
    return {
      token,
      isDue: notes.includes('due'),
      isPromised: notes.includes('promised'),
      isTripped: notes.includes('tripped'),
    };
  }

  async #plants(): Promise<Plant[]> {
    const { canary, run, format } = this.check;
    if (canary !== undefined) return canary ? allPlants : [];
    return format === 'pytest-log' ? [plantForPytest] : plantsFor(this.grader.sandbox, run);
  }
}
