import { Webhook } from 'lucide-react';
import { pathOf } from '../api/addressee.js';
import { useEndpoints } from '../api/queries.js';
import type { EndpointView } from '../api/types.js';
import { useUrlQuery } from '../url.js';
import { Card } from '../ui/layout/card.js';
import { Empty } from '../ui/loading/empty.js';
import { Paged } from '../ui/loading/pager.js';
import { type Column, Table, TwoLines } from '../ui/display/table.js';
import { EndpointEditor } from './editing/editors.js';
import { EndpointBadge, typesOf } from './facts.js';

const COLUMNS: Column<EndpointView>[] = [
  { title: 'Endpoint', cell: ({ id, url }) => <TwoLines first={id} second={url} /> },
  { title: 'Types', cell: typesOf },
  { title: 'State', phone: 'corner', cell: (endpoint) => <EndpointBadge endpoint={endpoint} /> },
];

export function Endpoints({ tenant }: { tenant: string }) {
  const endpoints = useEndpoints(tenant, { cursor: useUrlQuery([]).cursor });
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
