import { describe } from 'vitest';
import { databases } from '../support/postgres.ts';
import { blobsContract } from './contract/blobs.ts';
import { providersContract } from './contract/providers.ts';
import { runLogContract } from './contract/run-log.ts';
import { runSetsContract } from './contract/run-sets.ts';
import { runsContract } from './contract/runs.ts';
import { workersContract } from './contract/workers.ts';
import { useDatabase } from './database-bed.ts';

// The parts share one database of each kind, because PGlite takes seconds to start.
describe.each(databases)('$name', (kind) => {
  const bed = useDatabase(kind);
  describe("a run's log", () => runLogContract(bed));
  describe('blobs', () => blobsContract(bed));
  describe('runs', () => runsContract(bed));
  describe('sets of runs', () => runSetsContract(bed));
  describe('workers', () => workersContract(bed));
  describe('the provider registry', () => providersContract(bed));
});
