import './dialog.css';
import { X } from 'lucide-react';
import { type ReactNode, useId, useLayoutEffect, useRef } from 'react';
import { Button } from './button.tsx';
import { Failure } from './failure.tsx';
import { Form } from './form.tsx';

interface Props {
  title: string;
  onClose(): void;
  children: ReactNode;
}

/** It is open while it is rendered. The browser keeps the focus inside it, and closes it on Escape. */
export function Dialog({ title, onClose, children }: Props): ReactNode {
  const id = useId();
  const dialog = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const element = dialog.current;
    element?.showModal();
    // Closing it, unlike removing it, gives the focus back.
    return () => element?.close();
  }, []);
  return (
    <dialog ref={dialog} className="dialog stack" aria-labelledby={id} onClose={onClose}>
      <h2 id={id}>{title}</h2>
      {children}
      <Button kind="quiet" icon={X} label="Close" onClick={onClose} />
    </dialog>
  );
}

interface FormProps extends Omit<Props, 'title'> {
  /** The words on its button. */
  action: string;
  kind?: 'primary' | 'danger';
  /** The mutation that `onSubmit` starts. */
  request: { isPending: boolean; error: Error | null };
  onSubmit(): void;
}

/** A question, or a few fields, and one request. */
export function FormDialog({ title, ...form }: FormProps & { title: string }): ReactNode {
  return (
    <Dialog title={title} onClose={form.onClose}>
      <DialogForm {...form} />
    </Dialog>
  );
}

export function DialogForm({ action, kind = 'primary', request, onSubmit, onClose, children }: FormProps): ReactNode {
  return (
    <Form className="stack" onSubmit={onSubmit}>
      {children}
      <Failure error={request.error} />
      <footer className="row">
        <Button onClick={onClose}>Back</Button>
        <Button kind={kind} type="submit" busy={request.isPending}>
          {action}
        </Button>
      </footer>
    </Form>
  );
}

/** Why the request of a button failed, where there is no room beside it to say so. */
export function FailureDialog({
  title,
  request,
}: {
  title: string;
  request: { error: Error | null; reset(): void };
}): ReactNode {
  return (
    request.error && (
      <Dialog title={title} onClose={request.reset}>
        <Failure error={request.error} />
      </Dialog>
    )
  );
}
