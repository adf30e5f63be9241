import { Clock, SearchX } from 'lucide-react';
import { useCallbacks } from '../api/queries.js';
import type { ReplayView } from '../api/types.js';
import { links } from '../links.js';
import { type Filter, openInstead } from '../search/filter.js';
import { LinkButton } from '../ui/controls/button.js';
import { Empty } from '../ui/loading/empty.js';

const NO_MATCH = (
  <Empty icon={SearchX} title="No callback matches">
    Check the tenant’s spelling, the status and the period.
  </Empty>
);

export function NothingMatches({ filter }: Pick<ReplayView, 'filter'>) {
  const open = openInstead({ ...filter, status: filter.status?.join(), includeRemoved: undefined });
  return open ? <NoneFailedYet open={open} /> : NO_MATCH;
}

/** During an outage, and for hours after it, a merchant's callbacks are still on their ladders. */
function NoneFailedYet({ open }: { open: Filter }) {
  const { data, isPlaceholderData } = useCallbacks({ ...open, limit: '1' });
  if (isPlaceholderData || !data?.items.length) return NO_MATCH;
  const action = <LinkButton to={links.search(open)}>See the open callbacks</LinkButton>;
  return (
    <Empty icon={Clock} title="None has failed yet, but some are still open" action={action}>
      They are retried by themselves. To make their next attempts now, choose the status “Open” and run again.
    </Empty>
  );
}
