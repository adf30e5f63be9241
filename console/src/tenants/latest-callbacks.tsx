import { Send } from 'lucide-react';
import { useCallbacks } from '../api/queries.js';
import { CallbackTable } from '../callback/table.js';
import { links } from '../links.js';
import { LinkButton } from '../ui/button.js';
import { Card } from '../ui/card.js';
import { Empty } from '../ui/empty.js';
import { Loaded } from '../ui/loaded.js';

/** Callbacks can't be listed by endpoint, so an endpoint's page gives its host. */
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
