import { interpolate } from '../compose/interpolate.ts';
import { type BuildStep, imagesIn, shortName, stepsOf, withImages } from '../dockerfile.ts';
import { InputError } from '../errors.ts';
import { quote } from '../parse.ts';
import { plainDockerfile } from './plain-dockerfile.ts';

export interface DockerfileRules {
  /** What messages call the file. */
  source: string;
  args: Record<string, string>;
  target: string | undefined;
  /** Arguments that every stage has without declaring them. */
  declared: readonly string[];
  /** Whether a path in the context names something that the source-only copy leaves out. */
  isHostBuilt(path: string): boolean;
}

export interface VettedDockerfile {
  /** What is to be built. */
  text: string;
  images: string[];
  /** What the result is built on. */
  base: string;
}

const frontEnd = /^\s*(?:#.*\n)*?#\s*syntax[ \t]*=[ \t]*(\S+)/i;
const standardFrontEnd = /^(docker\.io\/)?docker\/dockerfile(:[\w.-]+)?$/;
const cacheMount = /--mount=(\S+,)?type=cache(,[^\s\\]*)?(?=[\s\\])/g;

/**
 * Throws for whatever would reach outside the submission. The standard front end is the engine's own, so it is not
 * fetched. Cache mounts are taken out, as one would be shared with other runs and could hide an image's own caches.
 */
export function vetDockerfile(given: string, rules: DockerfileRules): VettedDockerfile {
  const { source, args, declared } = rules;
  const refuse = (cause: string): never => {
    throw new InputError(`${source}: ${cause}`);
  };
  const written = given.replace(/\r\n?/g, '\n');
  const [, image] = frontEnd.exec(written) ?? [];
  if (image && !standardFrontEnd.test(image))
    refuse(`its "syntax" line would run the image ${quote(image)}; remove it`);
  if (Object.hasOwn(args, 'BUILDKIT_SYNTAX')) refuse('the argument BUILDKIT_SYNTAX would run an image; remove it');

  const text = plainDockerfile(written.replace(cacheMount, ''), refuse);
  const images = imagesIn(text, args);
  const steps = stepsOf(withImages(text, args, Object.fromEntries(images.map((image) => [image, shortName(image)]))));
  const variables = new Map<string, string>();
  for (const step of steps) {
    remember(step, variables, rules);
    const problem = artifactIn(step, variables, rules) ?? problemOf(step);
    if (problem) refuse(`line ${step.line}: ${problem}`);
  }
  return { text: withArguments(text, declared), images, base: baseOf(steps, rules.target) };
}

function problemOf(step: BuildStep): string | undefined {
  const { keyword, words, flags } = step;
  // The engine has variables of its own, so it could make an image of what reads here as a stage.
  const origins = keyword === 'FROM' ? words.slice(0, 1) : flags.flatMap(originOf);
  const unclear = origins.find((origin) => /[$\\]/.test(origin));
  if (unclear) return `${quote(unclear)} chooses a stage by a variable; name the stage`;
  // The engine reads a JSON list even if more follows it.
  const added = words[0]?.startsWith('[') ? words : sourcesOf(step);
  const remote = keyword === 'ADD' && added.find((path) => /[:$\\]/.test(path));
  if (remote) return `ADD ${quote(remote)} could fetch from outside the submission; use COPY`;
  const flag = keyword === 'RUN' && flags.find((each) => !isConfined(each));
  if (!flag) return undefined;
  return `RUN ${quote(`--${flag.name}=${flag.value ?? ''}`)} would reach outside the build; remove it`;
}

function originOf({ name, value }: BuildStep['flags'][number]): string[] {
  if (/["']/.test(name)) return [`\\${name}`];
  if (name === 'from') return [value ?? ''];
  return name === 'mount' ? (value ?? '').split(',').filter((option) => /from=|\\/i.test(option)) : [];
}

function isConfined({ name, value }: BuildStep['flags'][number]): boolean {
  if (name === 'network') return value === 'none' || value === 'default';
  const options = (value ?? '').split(',');
  const isPlain = (option: string): boolean => /^(?!type=)[a-z]+(=[^"'\\]*)?$|^type=(bind|tmpfs)$/.test(option);
  return name === 'mount' && options.every(isPlain);
}

function sourcesOf({ words }: BuildStep): string[] {
  return words
    .slice(0, -1)
    .filter((word) => !word.startsWith('<<'))
    .map((word) => word.replaceAll(/["']/g, ''));
}

/** This only gives a failure its cause, since the artifact is not in the copy however a Dockerfile spells it. */
function artifactIn(step: BuildStep, variables: Map<string, string>, rules: DockerfileRules): string | undefined {
  if (!['COPY', 'ADD'].includes(step.keyword) || step.flags.some(({ name }) => name === 'from')) return undefined;
  const artifact = sourcesOf(step)
    .map((path) => expand(path, variables))
    .find((path) => rules.isHostBuilt(path));
  return artifact && `${step.keyword} takes the host-built artifact ${quote(artifact)}; build it in the Dockerfile`;
}

function remember({ keyword, words }: BuildStep, variables: Map<string, string>, { args }: DockerfileRules): void {
  if (keyword !== 'ARG' && keyword !== 'ENV') return;
  for (const word of words) {
    const [, name = '', written] = /^(\w+)(?:=(.*))?$/s.exec(word.replaceAll(/["']/g, '')) ?? [];
    const value = keyword === 'ARG' && Object.hasOwn(args, name) ? args[name] : written && expand(written, variables);
    if (value) variables.set(name, value);
  }
}

function expand(word: string, variables: Map<string, string>): string {
  try {
    return interpolate(word, (name) => variables.get(name), 'the Dockerfile');
  } catch {
    // A Dockerfile has forms that Compose lacks.
    return word;
  }
}

function baseOf(steps: readonly BuildStep[], target: string | undefined): string {
  const bases = new Map<string | undefined, string>();
  let last = 'scratch';
  for (const { words } of steps.filter(({ keyword }) => keyword === 'FROM')) {
    const [from = '', , stage] = words;
    last = bases.get(from.toLowerCase()) ?? from;
    if (stage) bases.set(stage.toLowerCase(), last);
  }
  return bases.get(target?.toLowerCase()) ?? last;
}

function withArguments(text: string, names: readonly string[]): string {
  const steps = stepsOf(text);
  const firstLines = new Set(steps.filter((_, index) => steps[index - 1]?.keyword === 'FROM').map(({ line }) => line));
  const declarations = names.map((name) => `ARG ${name}\n`).join('');
  return text
    .split('\n')
    .map((line, index) => (firstLines.has(index + 1) ? declarations + line : line))
    .join('\n');
}
