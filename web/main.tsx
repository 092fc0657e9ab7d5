import './no-eval.ts';
import './styles/fonts.css';
import './styles/tokens.css';
import './styles/base.css';
import { QueryClientProvider } from '@tanstack/react-query';
import { createRoot } from 'react-dom/client';
import { ListOrViews } from './list-or-views.tsx';
import { queryClient } from './service/query-client.ts';
import { signInFromAddress } from './service/session.ts';
import { Shell } from './shell/shell.tsx';
import { SignedIn } from './shell/sign-in.tsx';
import { applyTheme, storedTheme } from './shell/theme.tsx';

applyTheme(storedTheme());
// Pasting a link into a tab that shows the same path loads nothing.
addEventListener('hashchange', signInFromAddress);

// With a top-level await, the bundler would put the components' styles before the base ones.
void signInFromAddress().then(() =>
  createRoot(document.getElementById('root') as HTMLElement).render(
    <QueryClientProvider client={queryClient}>
      <SignedIn>
        <Shell>
          <ListOrViews />
        </Shell>
      </SignedIn>
    </QueryClientProvider>,
  ),
);
