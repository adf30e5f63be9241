import { MutationCache, QueryClient } from '@tanstack/react-query';
import { Problem } from './client.js';

const mayPass = (error: Error): boolean => error instanceof Problem && (error.status === 0 || error.status >= 500);

export const cache: QueryClient = new QueryClient({
  defaultOptions: {
    // The service may be on this very machine, so the browser's "offline" says nothing.
    queries: { networkMode: 'always', retry: (failures, error) => failures < 1 && mayPass(error) },
    // A form's values may hold secrets.
    mutations: { networkMode: 'always', gcTime: 0 },
  },
  mutationCache: new MutationCache({ onSettled: () => void cache.invalidateQueries() }),
});
