import { type ReactNode, useState } from 'react';
import { tokenIn } from '../../api/sign-in-link.ts';
import { Button } from '../components/button.tsx';
import { TextField } from '../components/fields.tsx';
import { Form } from '../components/form.tsx';
import { Notice } from '../components/notice.tsx';
import { signIn, useStanding } from '../service/session.ts';
import logo from './logo.svg';

/** Shows its children to those who have the token, and to others how to get it. */
export function SignedIn({ children }: { children: ReactNode }): ReactNode {
  const standing = useStanding();
  return standing === 'signed-in' ? children : <SignIn wasRefused={standing === 'refused'} />;
}

function SignIn({ wasRefused }: { wasRefused: boolean }): ReactNode {
  const [given, setGiven] = useState('');
  return (
    <main className="sign-in stack">
      <img src={logo} alt="" width={32} height={32} />
      <h1>Sign in to Proctor</h1>
      {wasRefused && (
        <Notice tone="bad" role="alert" title="The service refused that token.">
          It may be from another data folder, or PROCTOR_TOKEN may have changed.
        </Notice>
      )}
      <p className="muted">
        Open the link that <code>npm start</code> printed. <code>proctor dashboard</code> prints it again.
      </p>
      <Form className="stack tight" onSubmit={() => signIn(tokenIn(given.trim()) ?? given.trim())}>
        <TextField label="Or paste the link or the token" type="password" required value={given} onChange={setGiven} />
        <Button kind="primary" type="submit">
          Sign in
        </Button>
      </Form>
    </main>
  );
}
