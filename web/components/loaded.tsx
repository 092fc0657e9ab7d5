import './loaded.css';
import type { UseQueryResult } from '@tanstack/react-query';
import type { ReactNode } from 'react';
import { UnreachableError } from '../../core/errors.ts';
import { Failure } from './failure.tsx';

interface Props<Data> {
  query: UseQueryResult<Data>;
  children(data: Data): ReactNode;
}

/** A query's data, or why there is none. Old data stays through an outage, which the shell's banner explains. */
export function Loaded<Data>({ query: { data, error, refetch }, children }: Props<Data>): ReactNode {
  if (data === undefined) return error ? <Failure error={error} retry={refetch} /> : <Loading />;
  return (
    <>
      {!(error instanceof UnreachableError) && <Failure error={error} retry={refetch} />}
      {children(data)}
    </>
  );
}

export function Loading(): ReactNode {
  return (
    <p className="loading" role="status">
      Loading…
    </p>
  );
}
