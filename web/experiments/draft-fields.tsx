import './experiments.css';
import { Plus, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { cliNames } from '../../core/agents/clis.ts';
import { namedMetrics } from '../../core/analysis/metrics.ts';
import { Button } from '../components/button.tsx';
import { CheckField, Fields, TextArea, TextField } from '../components/fields.tsx';
import { Panel } from '../components/page.tsx';
import { bindTo } from '../form-values.ts';
import { useModelNames } from '../service/choices.ts';
import { CapsFields } from './caps-fields.tsx';
import { type Draft, draftOf, specOf } from './draft.ts';
import { TaskPicker } from './task-picker.tsx';

export const templates: Record<Draft['template'], [title: string, question: string]> = {
  model_ab: ['Models', 'Which model is better, with all else equal?'],
  agent_ab: ['Agents', 'Which agent is better on the same model?'],
  harness_effect: ['Harnesses', 'Do rules, a plan or parallel work help?'],
  file: ['As a file', 'Any arms, or a study, in YAML.'],
};

export const agentNames = ['reference', ...cliNames, 'solution', 'nothing'];

interface Props {
  draft: Draft;
  onChange(draft: Draft): void;
}

/** The fields of an experiment, for submitting one and for scheduling one. */
export function DraftFields({ draft, onChange }: Props): ReactNode {
  const modelNames = useModelNames();
  const { template } = draft;
  const bind = bindTo(draft, onChange);
  // A file begins as what the form says so far.
  const choose = (next: Draft['template']): void =>
    onChange({ ...draft, template: next, text: draft.text || (next === 'file' ? draftOf(specOf(draft)).text : '') });
  return (
    <>
      <fieldset>
        <legend>Template</legend>
        <div className="templates">
          {Object.entries(templates).map(([name, [title, question]]) => (
            <label key={name}>
              <input
                type="radio"
                name="template"
                checked={name === template}
                onChange={() => choose(name as Draft['template'])}
              />
              <strong>{title}</strong>
              <span className="muted">{question}</span>
            </label>
          ))}
        </div>
      </fieldset>
      {template === 'file' ? (
        <TextArea
          label="The experiment"
          hint="YAML or JSON, as for proctor experiment. Tasks are names or digests of stored ones."
          className="mono"
          rows={20}
          required
          {...bind('text')}
        />
      ) : (
        <>
          <Panel title="What to compare">
            <TextField label="Name" placeholder={template} {...bind('name')} />
            {template === 'model_ab' && <Arms noun="Model" suggestions={modelNames} {...bind('models')} />}
            {template === 'agent_ab' && <Arms noun="Agent" suggestions={agentNames} {...bind('agents')} />}
            {template !== 'model_ab' && (
              <TextField
                label="Model"
                hint="For every arm that uses one."
                placeholder="provider/model"
                suggestions={modelNames}
                required={template === 'harness_effect'}
                {...bind('model')}
              />
            )}
            <TaskPicker label="Tasks" {...bind('tasks')} />
          </Panel>
          <Panel title="How much">
            <Fields>
              <TextField label="Repeats" type="number" min={1} required {...bind('repeats')} />
              <TextField label="Turns a run" type="number" min={1} placeholder="The task's" {...bind('turns')} />
              <TextField
                label="Runs at once"
                type="number"
                min={1}
                placeholder="The workers'"
                {...bind('concurrency')}
              />
            </Fields>
            <Fields>
              <CapsFields {...bind('caps')} />
            </Fields>
          </Panel>
          <Panel title="How to decide">
            <Fields>
              <TextField
                label="Metric"
                hint="Or check:ID, for one check."
                suggestions={namedMetrics}
                required
                {...bind('metric')}
              />
              <TextField
                label="Margin"
                hint="How much lower is acceptable, such as 0.05."
                type="number"
                min={0}
                step="any"
                placeholder="None"
                {...bind('margin')}
              />
              <TextField label="Seed" type="number" min={0} placeholder="1" {...bind('seed')} />
            </Fields>
            <CheckField label="Stop as soon as there is an answer" {...bind('earlyStopping')} />
          </Panel>
        </>
      )}
    </>
  );
}

interface ArmsProps {
  noun: string;
  suggestions: readonly string[];
  value: string[];
  onChange(value: string[]): void;
}

function Arms({ noun, suggestions, value, onChange }: ArmsProps): ReactNode {
  return (
    <>
      {value.map((arm, at) => (
        <div key={at} className="field-with-button">
          <TextField
            label={`${noun} ${at + 1}${at === 0 ? ', the baseline' : ''}`}
            placeholder={noun === 'Model' ? 'provider/model' : undefined}
            suggestions={suggestions}
            required={at < 2}
            value={arm}
            onChange={(text) => onChange(value.with(at, text))}
          />
          {value.length > 2 && (
            <Button
              kind="quiet"
              icon={X}
              label={`Remove ${noun.toLowerCase()} ${at + 1}`}
              onClick={() => onChange(value.toSpliced(at, 1))}
            />
          )}
        </div>
      ))}
      <div>
        <Button icon={Plus} onClick={() => onChange([...value, ''])}>
          Add an arm
        </Button>
      </div>
    </>
  );
}
