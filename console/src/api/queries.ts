import { keepPreviousData, useQuery, type UseQueryOptions } from '@tanstack/react-query';
import { type Query, segments } from '../links.js';
import { type Addressee, pathOf } from './addressee.js';
import { call, orNull } from './client.js';
import type * as Api from './types.js';
import { inScreenWords } from '../search/errors.js';

const POLL_QUICKLY = { refetchInterval: 2000 };
const POLL_SLOWLY = { refetchInterval: 10_000 };
/** While the next page or filter loads, the previous data stays on screen, so that the layout does not jump. */
const KEEP_PREVIOUS = { placeholderData: keepPreviousData };

type Options<Reply> = Omit<UseQueryOptions<Reply>, 'queryKey'>;

function useGet<Reply>(path: string, query?: Query, options?: Options<Reply>) {
  return useQuery({ queryKey: [path, query], queryFn: () => call<Reply>('GET', path, { query }), ...options });
}

/** Loads one resource. The query's data is `null` if the resource does not exist. */
function useOne<Reply>(path: string, query: Query, options: Options<Reply | null>) {
  return useGet(path, query, { queryFn: () => orNull(call<Reply>('GET', path, { query })), ...options });
}

export const useCaller = () => useGet<Api.CallerView>('/session', {}, POLL_SLOWLY);
export const useKeys = () => useGet<Api.KeyList>('/keys', {}, POLL_SLOWLY);
export const useAudit = (query: Query) => useGet<Api.AuditPage>('/audit', query, KEEP_PREVIOUS);
export const usePolicies = () => useGet<Api.PolicyList>('/policies', {}, { staleTime: 60_000 });

export const useDestinations = (query: Query = {}) =>
  useGet<Api.DestinationPage>('/destinations', query, { ...POLL_QUICKLY, ...KEEP_PREVIOUS });

/** The list does not refresh by itself, because rows would move from under the pointer. */
export const useCallbacks = (query: Query) =>
  useGet<Api.CallbackPage>('/callbacks', query, {
    ...KEEP_PREVIOUS,
    queryFn: () => call<Api.CallbackPage>('GET', '/callbacks', { query }).catch(inScreenWords),
  });

export const useOneCallback = (id: string, tenant: string) =>
  useOne<Api.CallbackView>(
    segments`/callbacks/${id}`,
    { tenant },
    { refetchInterval: ({ state }) => (state.data?.finishedAt ? 4000 : 1000) },
  );

export const useRejections = (query: Query) => useGet<Api.RejectionPage>('/rejections', query, POLL_SLOWLY);

export const useReplays = (query: Query) =>
  useGet<Api.ReplayPage>('/replays', query, { ...POLL_QUICKLY, ...KEEP_PREVIOUS });
export const useReplay = (id: string) =>
  useOne<Api.ReplayProgress>(
    segments`/replays/${id}`,
    {},
    { refetchInterval: ({ state }) => (state.data?.status === 'running' ? 1000 : 4000) },
  );

export const useTenants = (query: Query) =>
  useGet<Api.TenantPage>('/tenants', query, { ...POLL_SLOWLY, ...KEEP_PREVIOUS });
export const useEndpoints = (tenant: string, query: Query) =>
  useGet<Api.EndpointPage>(segments`/tenants/${tenant}/endpoints`, query, POLL_SLOWLY);

/** The count is never cached, since it is shown to someone who is about to act on it. */
export const useOpenCallbacks = (addressee: Addressee) =>
  useGet<Api.OpenCallbacksView>(`${pathOf(addressee)}/open-callbacks`, {}, { ...POLL_QUICKLY, gcTime: 0 });

export const useRegistration = <View>(addressee: Addressee) => useOne<View>(pathOf(addressee), {}, POLL_SLOWLY);
