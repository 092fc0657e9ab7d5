import { useSyncExternalStore } from 'react';
import { Client } from '../../api/client.ts';
import { tokenIn } from '../../api/sign-in-link.ts';
import { UnauthorizedError } from '../../core/errors.ts';

/**
 * The token is kept in this origin's storage and sent as a header, never as a cookie. So a browser adds it to no other
 * site's request, and a name that was rebound to this address is another origin, whose storage is empty.
 */
const storageKey = 'proctor.token';

export type Standing = 'signed-in' | 'signed-out' | 'refused';

let token = localStorage.getItem(storageKey);
let standing: Standing = token === null ? 'signed-out' : 'signed-in';
const listeners = new Set<() => void>();

function change(next: Standing, nextToken: string | null): void {
  [standing, token] = [next, nextToken];
  if (token === null) localStorage.removeItem(storageKey);
  else localStorage.setItem(storageKey, token);
  for (const listener of listeners) listener();
}

/** The only way to the service. */
export function api(): Client {
  return new Client(location.origin, token ?? '');
}

/** Any site can link here with a wrong token, which must not cost the user a right one. */
export async function signIn(candidate: string): Promise<void> {
  const isRefused =
    !/^[!-~]+$/.test(candidate) ||
    (await new Client(location.origin, candidate).service().then(
      () => false,
      (error) => error instanceof UnauthorizedError || token !== null,
    ));
  if (!isRefused) change('signed-in', candidate);
  else if (token === null) change('refused', null);
}

export async function signInFromAddress(): Promise<void> {
  const candidate = tokenIn(location.hash);
  if (candidate === null) return;
  history.replaceState(null, '', location.pathname + location.search);
  await signIn(candidate);
}

export function signOut(why: Exclude<Standing, 'signed-in'>): void {
  change(why, null);
}

function subscribe(listener: () => void): () => void {
  listeners.add(listener);
  return () => listeners.delete(listener);
}

export function useStanding(): Standing {
  return useSyncExternalStore(subscribe, () => standing);
}
