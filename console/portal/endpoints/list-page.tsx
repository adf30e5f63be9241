import { Webhook } from 'lucide-react';
import { type Column, Table, TwoLines } from '../../src/ui/display/table.js';
import { Card } from '../../src/ui/layout/card.js';
import { Page } from '../../src/ui/layout/page.js';
import { Empty } from '../../src/ui/loading/empty.js';
import { Paged } from '../../src/ui/loading/pager.js';
import { useUrlQuery } from '../../src/url.js';
import { useEndpoints } from '../api/queries.js';
import type { EndpointView } from '../api/types.js';
import { t } from '../language/language.js';
import { formatTime } from '../language/time.js';
import { links } from '../links.js';
import { AddEndpoint } from './editor.js';
import { HealthBadge } from './health.js';

export function EndpointsPage() {
  const query = useEndpoints(useUrlQuery([]).cursor ?? undefined);
  const none = (
    <Empty icon={Webhook} title={t.endpoints.none}>
      {t.endpoints.noneHint}
    </Empty>
  );
  return (
    <Page title={t.endpoints.title} hint={t.endpoints.hint} actions={<AddEndpoint />}>
      <Card flush>
        <Paged query={query} what={t.endpoints.what} none={none}>
          {(items) => (
            <Table
              label={t.endpoints.title}
              columns={columns()}
              rows={items}
              keyOf={({ id }) => id}
              linkOf={({ id }) => links.endpoint(id)}
            />
          )}
        </Paged>
      </Card>
    </Page>
  );
}

export const typesText = (types: string[] | null): string =>
  types ? types.join(', ') || t.endpoints.noTypes : t.endpoints.allTypes;

function columns(): Column<EndpointView>[] {
  const titles = t.endpoints.columns;
  return [
    { title: titles.name, wide: true, cell: ({ id, url }) => <TwoLines first={id} second={url} /> },
    {
      title: titles.health,
      cell: ({ state, failingSince }) => (
        <TwoLines
          first={<HealthBadge state={state} />}
          second={failingSince && t.health.since(formatTime(failingSince))}
        />
      ),
    },
    { title: titles.types, phone: 'hidden', cell: ({ types }) => typesText(types) },
    { title: titles.waiting, align: 'end', cell: ({ open }) => open.toLocaleString(t.tag) },
  ];
}
