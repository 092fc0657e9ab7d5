import type { Command } from 'commander';
import { renderLessons } from '../../core/harness/lessons.ts';
import { connect } from '../connect.ts';
import { print, safe } from '../output.ts';

export function define(command: Command): void {
  command.argument('<run>').action(async (id: string) => {
    const { lessons } = await (await connect()).run(id);
    print({ items: lessons }, ({ items }) => safe(renderLessons(items)).trimEnd() || 'No lessons.');
  });
}
