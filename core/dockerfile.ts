import { DockerfileParser, type Flag, From, type Instruction, ModifiableInstruction, Onbuild } from 'dockerfile-ast';
import { interpolate } from './compose/interpolate.ts';
import { parseJson } from './json.ts';

/** Other names for images, by the name that they replace. */
export type ImageNames = Readonly<Record<string, string>>;

export interface BuildStep {
  /** In capitals. That of an `ONBUILD` is its trigger's. */
  keyword: string;
  /** From 1. */
  line: number;
  flags: { name: string; value: string | null }[];
  /** What follows the flags, with no variable expanded. */
  words: string[];
}

type Range = ReturnType<Instruction['getRange']>;
type Setting = Pick<Flag, 'getName' | 'getValue' | 'getValueRange'>;

export function stepsOf(dockerfile: string): BuildStep[] {
  return instructionsOf(dockerfile).map((instruction) => {
    const words = instruction.getArguments().map((word) => word.getValue());
    const listed = parseJson(words.join(' '));
    return {
      keyword: instruction.getKeyword(),
      line: instruction.getRange().start.line + 1,
      flags: flagsOf(instruction).map((flag) => ({ name: flag.getName(), value: flag.getValue() })),
      words: Array.isArray(listed) ? listed.map(String) : words,
    };
  });
}

/** The images that it builds on, copies from or mounts, given the build's arguments. */
export function imagesIn(dockerfile: string, args: Record<string, string> = {}): string[] {
  return [...new Set(referencesIn(dockerfile, args).map(({ image }) => image))];
}

export function withImages(dockerfile: string, args: Record<string, string>, names: ImageNames): string {
  const lineStarts = [0, ...[...dockerfile.matchAll(/\r\n?|\n/g)].map(({ index, 0: end }) => index + end.length)];
  const offsetOf = ({ line, character }: Range['start']): number => (lineStarts[line] ?? 0) + character;
  return referencesIn(dockerfile, args).reduceRight((text, { image, range }) => {
    const name = otherNameOf(image, names);
    return name ? text.slice(0, offsetOf(range.start)) + name + text.slice(offsetOf(range.end)) : text;
  }, dockerfile);
}

export function otherNameOf(image: string, names: ImageNames): string | undefined {
  return Object.entries(names).find(([name]) => shortName(name) === shortName(image))?.[1];
}

/** One spelling for `node`, `node:latest` and `docker.io/library/node`. */
export function shortName(image: string): string {
  const name = image.replace(/^(index\.)?docker\.io\//, '').replace(/^library\//, '');
  return /:[^/]*$/.test(name) ? name : `${name}:latest`;
}

function referencesIn(dockerfile: string, args: Record<string, string>): { image: string; range: Range }[] {
  const values = new Map<string, string | undefined>();
  const expand = (word: string): string =>
    interpolate(word.replaceAll(/["']/g, ''), (name) => values.get(name), 'the Dockerfile');
  for (const property of DockerfileParser.parse(dockerfile)
    .getInitialARGs()
    .flatMap((arg) => arg.getProperties())) {
    const name = property.getName();
    values.set(name, Object.hasOwn(args, name) ? args[name] : expand(property.getValue() ?? ''));
  }

  const instructions = instructionsOf(dockerfile);
  const stagesOf = (some: Instruction[]): string[] =>
    some.flatMap((each) => (each instanceof From && each.getBuildStage()?.toLowerCase()) || []);
  const allStages = stagesOf(instructions);
  return instructions.flatMap((instruction, index) => {
    // A FROM sees only the stages above it.
    const isFrom = instruction instanceof From;
    const stages = isFrom ? stagesOf(instructions.slice(0, index)) : allStages;
    const sources = isFrom
      ? instruction
          .getArguments()
          .slice(0, 1)
          .map((word) => ({ value: word.getValue(), range: word.getRange() }))
      : flagsOf(instruction)
          .flatMap((flag): Setting[] => (flag.getName() === 'mount' ? flag.getOptions() : [flag]))
          .filter((each) => each.getName().replaceAll(/["']/g, '').toLowerCase() === 'from')
          .map((each) => ({ value: each.getValue(), range: each.getValueRange() }));
    return sources.flatMap(({ value, range }) => {
      const image = expand(value ?? '');
      const isStage = image === 'scratch' || stages.includes(image.toLowerCase()) || (!isFrom && /^\d+$/.test(image));
      return range && image && !isStage ? { image, range } : [];
    });
  });
}

function instructionsOf(dockerfile: string): Instruction[] {
  const all = DockerfileParser.parse(dockerfile).getInstructions();
  return all.map((each) => (each instanceof Onbuild && each.getTriggerInstruction()) || each);
}

function flagsOf(instruction: Instruction): Flag[] {
  return instruction instanceof ModifiableInstruction ? instruction.getFlags() : [];
}
