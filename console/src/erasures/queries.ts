import { keepPreviousData, useQuery } from '@tanstack/react-query';
import { call, orNull } from '../api/client.js';
import type { ErasurePage, ErasureView } from '../api/types.js';
import { segments } from '../links.js';

export const useErasures = (cursor: string | null) =>
  useQuery({
    queryKey: ['/erasures', cursor],
    queryFn: () => call<ErasurePage>('GET', '/erasures', { query: { cursor } }),
    refetchInterval: 2000,
    placeholderData: keepPreviousData,
  });

export const useErasure = (id: string) =>
  useQuery({
    queryKey: ['/erasures/', id],
    queryFn: () => orNull(call<ErasureView>('GET', segments`/erasures/${id}`)),
    refetchInterval: ({ state }) => state.data?.finishedAt === null && 1000,
  });
