import { dirname, isAbsolute, join } from 'node:path';
import { type CitedReport, citeReport } from '../../core/claims/cited-report.ts';
import { type ClaimsFile, parseClaimsFile, placeOf, type Source } from '../../core/claims/claims-file.ts';
import { InputError } from '../../core/errors.ts';
import { isObject, parseJson } from '../../core/json.ts';
import { limits } from '../../core/limits.ts';
import { connect } from '../connect.ts';
import { readText } from '../read-text.ts';
import { parseYamlFile } from '../yaml-file.ts';

export async function readClaims(path: string): Promise<{ text: string; file: ClaimsFile }> {
  const text = await readText(path, 'YAML', limits.claimsBytes);
  const { tree } = parseYamlFile(text, path, 'a claims file is an object, with "reports" and "claims"');
  return { text, file: parseClaimsFile(tree, path) };
}

/** Only those that a claim cites, so that no service is started for nothing. */
export async function readReports({ path, reports, claims }: ClaimsFile): Promise<Map<string, CitedReport>> {
  const cited = new Map<string, CitedReport>();
  for (const [key, source] of reports) {
    if (!claims.some(({ report }) => report === key)) continue;
    const report = await readReport(source, path).catch((error: unknown) => {
      throw error instanceof InputError ? new InputError(`${placeOf(path, 'reports', key)}: ${error.message}`) : error;
    });
    cited.set(key, report);
  }
  return cited;
}

async function readReport({ file, experiment = '', ...reading }: Source, claimsPath: string): Promise<CitedReport> {
  if (!file) return citeReport(await (await connect()).experiments.report(experiment, reading), experiment);
  const path = isAbsolute(file) ? file : join(dirname(claimsPath), file);
  const content = parseJson((await readText(path, 'JSON', limits.resultsBytes)).trimStart());
  if (!isObject(content) || !('ledger' in content))
    throw new InputError(`${path} is not a report; save one with --json from report, experiment, compare or analyze`);
  return citeReport(content, path);
}
