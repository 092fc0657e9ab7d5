import { Document, Scalar, visit } from 'yaml';
import { InputError, messageOf } from '../../core/errors.ts';
import type { ExperimentSpecInput, Template } from '../../core/experiments/spec.ts';
import { showControls } from '../../core/render/controls.ts';
import { parseYaml } from '../../core/yaml.ts';
import { numberIn } from '../form-values.ts';
import { type CapsDraft, capsOf } from './caps-fields.tsx';

/** An experiment as a form holds it. With the template `file`, only `text` counts. */
export interface Draft {
  template: Template | 'file';
  name: string;
  tasks: string[];
  models: string[];
  agents: string[];
  /** For the templates whose arms share one. */
  model: string;
  repeats: string;
  turns: string;
  caps: CapsDraft;
  metric: string;
  margin: string;
  concurrency: string;
  seed: string;
  earlyStopping: boolean;
  text: string;
}

export const blankDraft: Draft = {
  template: 'model_ab',
  name: '',
  tasks: [],
  models: ['', ''],
  agents: ['reference', ''],
  model: '',
  repeats: '3',
  turns: '',
  caps: {},
  metric: 'score',
  margin: '',
  concurrency: '',
  seed: '',
  earlyStopping: false,
  text: '',
};

export function draftOf(spec: ExperimentSpecInput): Draft {
  const document = new Document(spec);
  // Between double quotes, a control that is spelt out is read back as itself.
  visit(document, {
    Scalar(_, node) {
      if (typeof node.value === 'string' && showControls(node.value) !== node.value) node.type = Scalar.QUOTE_DOUBLE;
    },
  });
  return { ...blankDraft, template: 'file', text: showControls(String(document)) };
}

/** It is for the service to say what is wrong with it. Only text that is no YAML is refused here. */
export function specOf(draft: Draft): ExperimentSpecInput {
  const { template, name, tasks, metric } = draft;
  if (template === 'file') return read(draft.text);
  const filled = (items: string[]): string[] => items.map((item) => item.trim()).filter(Boolean);
  const [model] = template === 'model_ab' ? [] : filled([draft.model]);
  const [turns, budget] = [numberIn(draft.turns), capsOf(draft.caps)];
  return {
    name: name.trim() || template,
    template,
    tasks,
    repeats: numberIn(draft.repeats),
    models: template === 'model_ab' ? filled(draft.models) : undefined,
    agents: template === 'agent_ab' ? filled(draft.agents) : undefined,
    defaults: model || turns !== undefined ? { model, budget: turns === undefined ? undefined : { turns } } : undefined,
    budget: Object.keys(budget).length > 0 ? budget : undefined,
    metric: metric === 'score' ? undefined : metric,
    margin: numberIn(draft.margin),
    concurrency: numberIn(draft.concurrency),
    seed: numberIn(draft.seed),
    earlyStopping: draft.earlyStopping || undefined,
  };
}

/** Whether there is enough of it for the service's opinion to be of use. */
export function isComplete({ template, text, tasks, models, agents, model }: Draft): boolean {
  if (template === 'file') return text.trim() !== '';
  const arms = { model_ab: models, agent_ab: agents, harness_effect: [model, model] }[template];
  return tasks.length > 0 && arms.filter((arm) => arm.trim()).length > 1;
}

function read(text: string): ExperimentSpecInput {
  try {
    // As it will be sent, which an alias within itself cannot be.
    return JSON.parse(JSON.stringify(parseYaml(text).toJS() ?? {}));
  } catch (error) {
    throw new InputError(`the experiment is not valid YAML or JSON: ${messageOf(error)}`);
  }
}
