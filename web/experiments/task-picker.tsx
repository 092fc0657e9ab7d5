import './experiments.css';
import { type ReactNode, useState } from 'react';
import { Button } from '../components/button.tsx';
import { CheckField, Filters, TextField } from '../components/fields.tsx';
import { Loaded } from '../components/loaded.tsx';
import { useTasks } from '../service/choices.ts';

interface Props {
  label: string;
  /** Names. */
  value: readonly string[];
  onChange(value: string[]): void;
  except?: readonly string[];
}

export function TaskPicker({ label, value, onChange, except = [] }: Props): ReactNode {
  const [search, setSearch] = useState('');
  const choose = (names: readonly string[], isChosen: boolean): void =>
    onChange(isChosen ? [...new Set([...value, ...names])] : value.filter((name) => !names.includes(name)));
  return (
    <fieldset>
      <legend>{label}</legend>
      <Loaded query={useTasks()}>
        {(tasks) => {
          const names = tasks
            .map(({ name }) => name)
            .filter((name) => !except.includes(name))
            .sort();
          const found = names.filter((name) => name.toLowerCase().includes(search.toLowerCase()));
          if (names.length === 0) {
            return (
              <p className="muted">
                No {except.length > 0 && 'other '}task is stored. Store some with <code>proctor tasks add FOLDER</code>.
              </p>
            );
          }
          return (
            <div className="stack tight">
              <Filters>
                <TextField
                  label="Find"
                  type="search"
                  value={search}
                  onChange={setSearch}
                  onKeyDown={(event) => event.key === 'Enter' && event.preventDefault()}
                />
                <Button onClick={() => choose(found, true)}>Choose all</Button>
                <Button onClick={() => choose(found, false)}>Choose none</Button>
                <span className="muted">{value.length} chosen</span>
              </Filters>
              <div className="task-choices">
                {found.map((name) => (
                  <CheckField
                    key={name}
                    label={name}
                    value={value.includes(name)}
                    onChange={(isChosen) => choose([name], isChosen)}
                  />
                ))}
                {found.length === 0 && <p className="muted">No task has that in its name.</p>}
              </div>
            </div>
          );
        }}
      </Loaded>
    </fieldset>
  );
}
