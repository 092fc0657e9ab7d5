import { useState } from 'react';
import { useSearch } from 'wouter';
import { navigate } from 'wouter/use-browser-location';
import { type Address, useAddress } from '../address.ts';

interface AddressForm {
  /** What was last submitted. */
  params: Address['params'];
  bind(name: string): { value: string; onChange(value: string): void };
  /** Whether the address changed. */
  submit(): boolean;
}

/** Fields that begin as the address has them, and go into it when they are submitted. */
export function useAddressForm(): AddressForm {
  const address = useAddress();
  const search = useSearch();
  const [edits, setEdits] = useState({ search, values: {} as Record<string, string> });
  const values = edits.search === search ? edits.values : {};
  return {
    params: address.params,
    bind: (name) => ({
      value: values[name] ?? address.params[name] ?? '',
      onChange: (value) => setEdits({ search, values: { ...values, [name]: value } }),
    }),
    submit() {
      const isChanged = Object.entries(values).some(([name, value]) => value !== (address.params[name] ?? ''));
      if (isChanged) navigate(address.with(values));
      setEdits({ search, values: {} });
      return isChanged;
    },
  };
}
