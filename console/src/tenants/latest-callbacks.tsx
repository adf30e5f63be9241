import { Send } from 'lucide-react';
import type { Addressee } from '../api/addressee.js';
import { useCallbacks } from '../api/queries.js';
import { CallbackTable } from '../callback/table.js';
import { formatTime } from '../format/time.js';
import { links } from '../links.js';
import { LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Empty } from '../ui/loading/empty.js';
import { Loaded } from '../ui/loading/loaded.js';

/** `removedAt` is when an earlier tenant of this name was removed. The service lists none of that one's callbacks. */
export function LatestCallbacks({ tenant, endpoint, removedAt }: Addressee & { removedAt?: string | null }) {
  const filter = { tenant, endpoint };
  const actions = (
    <>
      {removedAt && (
        <LinkButton kind="quiet" to={links.search({ ...filter, includeRemoved: 'true' })}>
          Include the earlier tenant’s
        </LinkButton>
      )}
      <LinkButton to={links.search(filter)}>See all</LinkButton>
    </>
  );
  return (
    <Card
      flush
      title="Latest callbacks"
      hint={removedAt && `Since ${formatTime(removedAt)}, when an earlier tenant of this name was removed.`}
      actions={actions}
    >
      <Loaded query={useCallbacks({ ...filter, limit: '5' })} what="the callbacks">
        {({ items }) =>
          items.length > 0 ? <CallbackTable callbacks={items} /> : <Empty icon={Send} title="No callbacks yet" />
        }
      </Loaded>
    </Card>
  );
}
