import type { ReactNode } from 'react';
import { ConflictError, InputError, NotFoundError, UnreachableError } from '../../core/errors.ts';
import { Button } from './button.tsx';
import { Notice } from './notice.tsx';

/** The service's own refusals end in the next step, so only the others get advice. */
function wordsFor(error: Error): [title: string, detail: string] {
  if (error instanceof UnreachableError)
    return ['The service did not answer.', 'Wait for it to restart, or start it with "proctor serve".'];
  if (error instanceof NotFoundError) return ['Not found:', error.message];
  if (error instanceof ConflictError) return ['Not possible now:', error.message];
  if (error instanceof InputError) return ['Refused:', error.message];
  return ['The request failed:', `${error.message}\nIf it fails again, Preflight shows which part is at fault.`];
}

/** Why a request failed, and what to do. It is nothing while there is no error. */
export function Failure({ error, retry }: { error: Error | null; retry?(): unknown }): ReactNode {
  if (!error) return null;
  const [title, detail] = wordsFor(error);
  const action = retry && !(error instanceof InputError) && <Button onClick={() => retry()}>Try again</Button>;
  return (
    <Notice tone="bad" role="alert" title={title} action={action}>
      {detail}
    </Notice>
  );
}
