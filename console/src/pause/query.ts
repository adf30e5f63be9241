import { useQuery } from '@tanstack/react-query';
import { call } from '../api/client.js';
import type { PauseView } from '../api/types.js';

/** Every page polls this, so a call that hangs must soon give its connection back. */
const TIMEOUT_MS = 5000;

export function usePause() {
  return useQuery({
    queryKey: ['/pause'],
    queryFn: () => call<PauseView>('GET', '/pause', { timeoutMs: TIMEOUT_MS }),
    refetchInterval: 2000,
  });
}
