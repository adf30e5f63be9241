import { Building2, SearchX } from 'lucide-react';
import { useTenants } from '../api/queries.js';
import type { TenantView } from '../api/types.js';
import { links } from '../links.js';
import { useUrlQuery } from '../url.js';
import { LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Empty } from '../ui/loading/empty.js';
import { Page } from '../ui/layout/page.js';
import { Paged } from '../ui/loading/pager.js';
import { SearchBox } from '../ui/controls/search-box.js';
import { type Column, NOTHING, Table } from '../ui/display/table.js';
import { Ago } from '../ui/display/time.js';
import { TenantEditor } from './editing/editors.js';
import { limitsOf, PausedBadge } from './facts.js';
import { SCHEME_NAMES } from '../format/signing.js';

const COLUMNS: Column<TenantView>[] = [
  { title: 'Tenant', cell: ({ id }) => id },
  { title: 'State', phone: 'corner', cell: ({ paused }) => <PausedBadge paused={paused} /> },
  { title: 'Policy', cell: ({ policy }) => policy ?? <span className="muted">default</span> },
  { title: 'Signature', cell: ({ signing }) => (signing ? SCHEME_NAMES[signing.scheme] : NOTHING) },
  { title: 'Limits', phone: 'hidden', cell: (tenant) => limitsOf(tenant) || NOTHING },
  { title: 'Changed', phone: 'hidden', align: 'end', cell: ({ updatedAt }) => <Ago at={updatedAt} /> },
];

export function TenantsPage() {
  const { values, cursor, change } = useUrlQuery(['q']);
  const { q } = values;
  const none = q ? (
    <Empty
      icon={SearchX}
      title="No registered tenant’s name starts like that"
      action={<LinkButton to={links.tenant(q)}>Open it anyway</LinkButton>}
    >
      A tenant need not be registered to be sent to, or to be paused.
    </Empty>
  ) : (
    <Empty icon={Building2} title="No tenant is registered">
      A tenant need not be registered to be sent to. Add one to give it a policy, a signature, limits or endpoints.
    </Empty>
  );
  return (
    <Page title="Tenants" hint="The merchants that have settings or endpoints of their own." actions={<TenantEditor />}>
      <div className="row">
        <SearchBox label="The start of a tenant’s name" value={q} onSearch={(text) => change({ q: text })} />
      </div>
      <Card flush>
        <Paged query={useTenants({ q, cursor })} what="the tenants" none={none}>
          {(rows) => (
            <Table
              label="Tenants"
              columns={COLUMNS}
              rows={rows}
              keyOf={({ id }) => id}
              linkOf={({ id }) => links.tenant(id)}
            />
          )}
        </Paged>
      </Card>
    </Page>
  );
}
