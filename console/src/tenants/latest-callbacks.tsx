import { Send } from 'lucide-react';
import { useCallbacks } from '../api/queries.js';
import { CallbackTable } from '../callback/table.js';
import { links } from '../links.js';
import { LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Empty } from '../ui/loading/empty.js';
import { Loaded } from '../ui/loading/loaded.js';

/** Callbacks can't be listed by endpoint, so an endpoint's page lists them by its host. */
export function LatestCallbacks({ tenant, host }: { tenant: string; host?: string }) {
  return (
    <Card
      flush
      title="Latest callbacks"
      hint={host && `To ${host}`}
      actions={<LinkButton to={links.search({ tenant, host })}>See all</LinkButton>}
    >
      <Loaded query={useCallbacks({ tenant, host, limit: '5' })} what="the callbacks">
        {({ items }) =>
          items.length > 0 ? <CallbackTable callbacks={items} /> : <Empty icon={Send} title="No callbacks yet" />
        }
      </Loaded>
    </Card>
  );
}
