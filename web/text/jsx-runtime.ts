/**
 * All of the dashboard's JSX is compiled to these functions. React keeps text from becoming markup, and these keep it
 * from hiding or reordering anything, so no view has to remember which of its text came from a task or a model.
 */
import * as react from 'react/jsx-runtime';
import { safeText } from './safe-text.ts';

export { Fragment, type JSX } from 'react/jsx-runtime';

const shownProps = ['children', 'title', 'aria-label', 'placeholder'];

function safe(value: unknown): unknown {
  return typeof value === 'string' ? safeText(value) : Array.isArray(value) ? value.map(safe) : value;
}

function withSafeText(create: typeof react.jsx): typeof react.jsx {
  return (type, given, key) => {
    // Of components too: a library's, such as Link, makes its elements without these functions.
    const props: Record<string, unknown> = { ...(given as object) };
    for (const name of shownProps) if (name in props) props[name] = safe(props[name]);
    return create(type, props, key);
  };
}

export const jsx = withSafeText(react.jsx);
export const jsxs = withSafeText(react.jsxs);
