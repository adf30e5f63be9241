import { MutationCache, QueryClient } from '@tanstack/react-query';
import { ApiError } from './api-error.js';

const isTransient = (error: Error): boolean =>
  error instanceof ApiError && (error.status === 0 || error.status === 429 || error.status >= 500);

export const queryClient: QueryClient = new QueryClient({
  defaultOptions: {
    // The service may be on this very machine, so it can be reachable while the browser says that it is offline.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 1 && isTransient(error) },
    // Mutations are not cached, because a form's values may hold secrets.
    mutations: { networkMode: 'always', gcTime: 0 },
  },
  mutationCache: new MutationCache({ onSettled: () => void queryClient.invalidateQueries() }),
});
