import { expect, onTestFinished, test } from 'vitest';
import { openDatabase } from '../../db/database.ts';
import { databases } from '../support/postgres.ts';
import { migrationsFolder, times } from './database-bed.ts';

test.for(databases)(
  'processes that start together on an empty $name share one installation',
  async (kind, { skip }) => {
    skip(kind.name === 'PGlite', 'only one process opens the embedded database');
    const server = await kind.open();
    onTestFinished(() => server.stop());
    const start = async (): Promise<string> => {
      const { installation, close } = await openDatabase(server.pool, migrationsFolder);
      await close();
      return installation;
    };
    const starts = await Promise.allSettled(times(4, start));
    expect(starts[0]?.status).toBe('fulfilled');
    expect(starts).toEqual(Array(4).fill(starts[0]));
  },
);
