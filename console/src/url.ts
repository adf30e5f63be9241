import { useLocation, useSearchParams } from 'react-router';
import { type Query, toParams } from './links.js';

/**
 * Returns the named parameters of the URL's query, and a function that changes some. A change returns to the first
 * page.
 */
export function useUrlQuery<Name extends string>(names: readonly Name[]) {
  const [params, setParams] = useSearchParams();
  const given = names.flatMap((name) => (params.get(name) ? [[name, params.get(name)]] : []));
  const values = Object.fromEntries(given) as Partial<Record<Name, string>>;
  return {
    values,
    cursor: params.get('cursor'),
    change: (changes: Query) => setParams(toParams({ ...values, ...changes }), { preventScrollReset: true }),
  };
}

/** Returns the path's segments. The router's own parameters would turn a `%2F` that is part of an id into a slash. */
export function useSegments(): string[] {
  return useLocation().pathname.split('/').slice(1).map(decodeURIComponent);
}
