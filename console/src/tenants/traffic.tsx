import { Send } from 'lucide-react';
import { useCallbacks, useDestinations } from '../api/queries.js';
import { worstFirst } from '../destinations/health.js';
import { DestinationTable } from '../destinations/table.js';
import { links } from '../links.js';
import { CallbackTable } from '../search/table.js';
import { LinkButton } from '../ui/button.js';
import { Card } from '../ui/card.js';
import { Empty } from '../ui/empty.js';
import { Loaded } from '../ui/loaded.js';
import type { Addressee } from './addressee.js';

/** How its receivers are answering, and its latest callbacks. Callbacks can't be listed by endpoint, but by its host. */
export function Traffic({ tenant, endpoint, host }: Addressee & { host?: string }) {
  const destinations = useDestinations(tenant).data?.items.filter((each) => !endpoint || each.endpoint === endpoint);
  return (
    <>
      {destinations && destinations.length > 0 && (
        <Card flush title="In the last minute or two">
          <DestinationTable destinations={worstFirst(destinations)} />
        </Card>
      )}
      <Card
        flush
        title={host ? `Latest callbacks to ${host}` : 'Latest callbacks'}
        actions={<LinkButton to={links.search({ tenant, host })}>All callbacks</LinkButton>}
      >
        <Loaded query={useCallbacks({ tenant, host, limit: '5' })} what="the callbacks">
          {({ items }) =>
            items.length > 0 ? <CallbackTable callbacks={items} /> : <Empty icon={Send} title="No callbacks yet" />
          }
        </Loaded>
      </Card>
    </>
  );
}
