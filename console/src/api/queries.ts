import { keepPreviousData, useQuery, type UseQueryOptions } from '@tanstack/react-query';
import { type Query, segments } from '../links.js';
import { type Addressee, pathOf } from './addressee.js';
import { call, orNull } from './client.js';
import type * as Api from './types.js';

const LIVE = { refetchInterval: 2000 };
const SLOWLY = { refetchInterval: 10_000 };
/** While the next page or filter loads, the last one stays, so the layout does not jump. */
const STEADY = { placeholderData: keepPreviousData };

type Options<Reply> = Omit<UseQueryOptions<Reply>, 'queryKey'>;

function useGet<Reply>(path: string, query?: Query, options?: Options<Reply>) {
  return useQuery({ queryKey: [path, query], queryFn: () => call<Reply>('GET', path, { query }), ...options });
}

/** Its data is `null` if there is no such thing. */
function useOne<Reply>(path: string, query: Query, options: Options<Reply | null>) {
  return useGet(path, query, { queryFn: () => orNull(call<Reply>('GET', path, { query })), ...options });
}

export const useKey = () => useGet<Api.KeyView>('/key', {}, SLOWLY);
export const usePolicies = () => useGet<Api.PolicyList>('/policies', {}, { staleTime: 60_000 });

export const useTiers = () => useGet<Api.TiersView>('/tiers', {}, LIVE);
export const useDestinations = (query: Query = {}) =>
  useGet<Api.DestinationPage>('/destinations', query, { ...LIVE, ...STEADY });
export const useActivity = (window: string) =>
  useGet<Api.ActivityView>('/activity', { window }, { refetchInterval: 5000, ...STEADY });

/** Not refreshed on its own: rows would move from under the pointer. */
export const useCallbacks = (query: Query) => useGet<Api.CallbackPage>('/callbacks', query, STEADY);

export const useOneCallback = (id: string, tenant: string) =>
  useOne<Api.CallbackView>(
    segments`/callbacks/${id}`,
    { tenant },
    { refetchInterval: ({ state }) => (state.data?.finishedAt ? 4000 : 1000) },
  );

export const useRejections = (query: Query) => useGet<Api.RejectionPage>('/rejections', query, SLOWLY);

export const useReplays = (query: Query) => useGet<Api.ReplayPage>('/replays', query, { ...LIVE, ...STEADY });
export const useReplay = (id: string) =>
  useOne<Api.ReplayView>(
    segments`/replays/${id}`,
    {},
    { refetchInterval: ({ state }) => state.data?.status === 'running' && 1000 },
  );

export const useTenants = (query: Query) => useGet<Api.TenantPage>('/tenants', query, { ...SLOWLY, ...STEADY });
export const useEndpoints = (tenant: string, query: Query) =>
  useGet<Api.EndpointPage>(segments`/tenants/${tenant}/endpoints`, query, SLOWLY);

export const useRegistration = <View>(addressee: Addressee) => useOne<View>(pathOf(addressee), {}, SLOWLY);
