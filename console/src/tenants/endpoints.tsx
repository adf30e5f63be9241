import { Webhook } from 'lucide-react';
import { pathOf } from '../api/addressee.js';
import { useEndpoints } from '../api/queries.js';
import type { EndpointView } from '../api/types.js';
import { useAddress } from '../ui/address.js';
import { Card } from '../ui/card.js';
import { Empty } from '../ui/empty.js';
import { Paged } from '../ui/pager.js';
import { type Column, Table, TwoLines } from '../ui/table.js';
import { EndpointEditor } from './editors.js';
import { PausedBadge, typesOf } from './facts.js';

const COLUMNS: Column<EndpointView>[] = [
  { title: 'Endpoint', cell: ({ id, url }) => <TwoLines first={id} second={url} /> },
  { title: 'Types', cell: typesOf },
  { title: 'State', phone: 'corner', cell: ({ paused }) => <PausedBadge paused={paused} /> },
];

export function Endpoints({ tenant }: { tenant: string }) {
  const endpoints = useEndpoints(tenant, { cursor: useAddress([]).cursor });
  const none = (
    <Empty icon={Webhook} title="No endpoints">
      With an endpoint, a request names it in place of a URL, and its address and credentials are kept here.
    </Empty>
  );
  return (
    <Card flush title="Endpoints" actions={<EndpointEditor tenant={tenant} />}>
      <Paged query={endpoints} what="the endpoints" none={none}>
        {(rows) => (
          <Table
            label="Endpoints"
            columns={COLUMNS}
            rows={rows}
            keyOf={({ id }) => id}
            linkOf={({ id }) => pathOf({ tenant, endpoint: id })}
          />
        )}
      </Paged>
    </Card>
  );
}
