import { queryClient } from '../api/query-client.js';
import { Notice } from '../ui/messages/notice.js';
import { useNow } from '../ui/display/time.js';
import { formatDuration } from '../format/time.js';

/** Warns when polling fails, so that old figures are not taken for current ones. */
export function StaleWarning() {
  const now = useNow();
  const stale = queryClient.getQueryCache().find({
    queryKey: [],
    exact: false,
    type: 'active',
    predicate: ({ state }) => state.status === 'error' && state.data !== undefined,
  });
  if (!stale) return null;
  return (
    <div>
      <span className="for-screen-readers" role="alert">
        This page has stopped updating.
      </span>
      <Notice tone="warning" title={`What you see is ${formatDuration(now - stale.state.dataUpdatedAt, 1)} old`}>
        <p>{stale.state.error?.message}</p>
      </Notice>
    </div>
  );
}
