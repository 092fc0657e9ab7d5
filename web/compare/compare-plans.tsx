import { useMutation, useQuery } from '@tanstack/react-query';
import { type ReactNode, useState } from 'react';
import type { PlanRequest } from '../../core/comparison/plan-comparison.ts';
import { Button } from '../components/button.tsx';
import { EmptyState } from '../components/empty-state.tsx';
import { Failure } from '../components/failure.tsx';
import { Fields, TextField } from '../components/fields.tsx';
import { Form } from '../components/form.tsx';
import { Loaded } from '../components/loaded.tsx';
import { Notice } from '../components/notice.tsx';
import { Panel } from '../components/page.tsx';
import { useModelNames, useNewestRuns } from '../service/choices.ts';
import { api } from '../service/session.ts';
import { MatchedPlans } from './matched-plans.tsx';
import { useAddressForm } from './use-address-form.ts';

/** The model is never in the address, so that no link and no reload can make a paid call. */
export function ComparePlans(): ReactNode {
  const { params, bind, submit } = useAddressForm();
  const [model, setModel] = useState('');
  const { baseline = '', candidate = '' } = params;
  const matching = useMutation({ mutationFn: (request: PlanRequest) => api().comparisons.plans(request) });
  const isMatched = matching.variables?.baseline === baseline && matching.variables.candidate === candidate;
  const isAsked = Boolean(baseline && candidate);
  const unaided = useQuery({
    queryKey: ['plans', baseline, candidate],
    queryFn: () => api().comparisons.plans({ baseline, candidate }),
    enabled: isAsked && !isMatched,
  });
  const planned = useNewestRuns().flatMap(({ id, plan }) => (plan ? id : []));
  const compare = (): void => {
    submit();
    if (model.trim())
      matching.mutate({ baseline: bind('baseline').value, candidate: bind('candidate').value, model: model.trim() });
    else matching.reset();
  };
  return (
    <>
      <Form onSubmit={compare}>
        <Panel title="Which runs">
          <Fields>
            <TextField
              label="Baseline"
              hint="A run that has a plan."
              suggestions={planned}
              required
              pattern="\S+"
              {...bind('baseline')}
            />
            <TextField
              label="Candidate"
              hint="Another run of the same task."
              suggestions={planned}
              required
              pattern="\S+"
              {...bind('candidate')}
            />
            <TextField
              label="Model"
              hint="Matches plans that differ, in up to three paid calls."
              placeholder="provider/model"
              suggestions={useModelNames()}
              value={model}
              onChange={setModel}
            />
          </Fields>
          <div>
            <Button kind="primary" type="submit" busy={matching.isPending}>
              Compare the plans
            </Button>
          </div>
        </Panel>
      </Form>
      {isMatched ? (
        <>
          {matching.isPending && <Notice role="status">{matching.variables?.model} is matching the subtasks…</Notice>}
          <Failure error={matching.error} />
          {matching.data && <MatchedPlans comparison={matching.data} />}
        </>
      ) : isAsked ? (
        <Loaded query={unaided}>{(comparison) => <MatchedPlans comparison={comparison} />}</Loaded>
      ) : (
        <EmptyState title="Name two planned runs of one task">
          Orchestrated and parallel runs have a plan. Their subtasks are matched, and shown side by side with what each
          took.
        </EmptyState>
      )}
    </>
  );
}
