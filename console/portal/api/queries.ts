import { keepPreviousData, useQuery, type UseQueryOptions } from '@tanstack/react-query';
import type { ApiError } from '../../src/api/api-error.js';
import type { Query } from '../../src/links.js';
import { t } from '../language/language.js';
import { links } from '../links.js';
import { call } from './client.js';
import type * as Api from './types.js';

type Options<Reply> = Omit<UseQueryOptions<Reply>, 'queryKey'>;

function useGet<Reply>(path: string, options: Options<Reply>, query?: Query) {
  return useQuery({ queryKey: [path, query], queryFn: () => call<Reply>('GET', path, { query }), ...options });
}

/** Loads one resource. The query's data is `null` if the resource does not exist. */
function useOne<Reply>(path: string, options: Options<Reply | null>) {
  const orNull = (error: ApiError) => (error.status === 404 ? null : Promise.reject(error));
  return useGet(path, { queryFn: () => call<Reply>('GET', path).catch(orNull), ...options });
}

/** It is polled so that a page that is left open notices when its session ends. */
export const useAccount = () => useGet<Api.AccountView>('/session', { refetchInterval: 10_000, staleTime: 5000 });

/** Returns why the session may change nothing, or undefined if it may. */
export const useReadOnly = (): string | undefined => (useAccount().data?.readOnly ? t.refusals.read_only : undefined);

export const useEventTypes = () => useGet<Api.EventTypeList>('/event-types', { staleTime: 60_000 });

/** The list refreshes only on request, or rows would move from under the pointer. A replay's rows stay in place. */
export const useCallbacks = (query: Query) =>
  useGet<Api.CallbackPage>(
    '/callbacks',
    { placeholderData: keepPreviousData, refetchInterval: query.replay ? 2000 : false },
    query,
  );

export const useOneCallback = (id: string) =>
  useOne<Api.CallbackView>(links.callback(id), {
    refetchInterval: ({ state }) => (state.data?.finishedAt ? 5000 : 1500),
  });

export const useEndpoints = (cursor?: string | null) =>
  useGet<Api.EndpointPage>('/endpoints', { refetchInterval: 5000 }, { cursor });

export const useEndpoint = (name: string) => useOne<Api.EndpointView>(links.endpoint(name), { refetchInterval: 5000 });

export const useReplays = () =>
  useGet<Api.ReplayList>('/replays', {
    refetchInterval: ({ state }) => (state.data?.items[0]?.status === 'running' ? 1000 : 15_000),
  });
