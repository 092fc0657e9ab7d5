import { useSearchParams } from 'wouter';

type Params = Record<string, string | number | null | undefined>;

/** A view's address. Its parts may be any text, and empty parameters are left out. */
export function addressOf(path: readonly string[], params: Params = {}): string {
  return `/${path.map(encodeURIComponent).join('/')}${queryOf(params)}`;
}

function queryOf(params: Params): string {
  const given = Object.entries(params).flatMap(([name, value]) => ((value ?? '') === '' ? [] : [[name, `${value}`]]));
  return given.length > 0 ? `?${new URLSearchParams(given)}` : '';
}

export interface Address {
  params: Record<string, string | undefined>;
  /** This view's address with some parameters changed, for a link. */
  with(changes: Params): string;
  /** Goes there in place, so that Back leaves the view instead of undoing each keystroke. */
  set(changes: Params): void;
}

/** The state that a view keeps in its query, so that it survives a reload and can be sent to someone. */
export function useAddress(): Address {
  const [search] = useSearchParams();
  const changed = (changes: Params): string =>
    location.pathname + queryOf({ ...Object.fromEntries(new URLSearchParams(location.search)), ...changes });
  return {
    params: Object.fromEntries(search),
    with: changed,
    set: (changes) => history.replaceState(null, '', changed(changes)),
  };
}
