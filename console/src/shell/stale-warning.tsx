import { cache } from '../api/cache.js';
import { Notice } from '../ui/notice.js';
import { useNow } from '../ui/time.js';
import { span } from '../words/time.js';

/** A live figure that has stopped must not pass for the present. */
export function StaleWarning() {
  const now = useNow();
  const stale = cache.getQueryCache().find({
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
      <Notice tone="warning" title={`What you see is ${span(now - stale.state.dataUpdatedAt, 1)} old`}>
        <p>{stale.state.error?.message}</p>
      </Notice>
    </div>
  );
}
