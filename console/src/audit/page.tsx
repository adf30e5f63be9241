import { ScrollText, SearchX } from 'lucide-react';
import { Link } from 'react-router';
import { pathOf } from '../api/addressee.js';
import { useAudit } from '../api/queries.js';
import type { AuditEntryView } from '../api/types.js';
import { formatTime } from '../format/time.js';
import { links } from '../links.js';
import { Chip } from '../ui/controls/chip.js';
import { SearchBox } from '../ui/controls/search-box.js';
import { Badge } from '../ui/display/badge.js';
import { type Column, NOTHING, Table, TwoLines } from '../ui/display/table.js';
import { Ago, Timestamp } from '../ui/display/time.js';
import { Card } from '../ui/layout/card.js';
import { Page } from '../ui/layout/page.js';
import { Empty } from '../ui/loading/empty.js';
import { Paged } from '../ui/loading/pager.js';
import { useUrlQuery } from '../url.js';
import { ChangeList } from './change-list.js';
import { AUDIT_FILTERS, AuditFilterButton, type FilterName } from './filter-button.js';
import styles from './page.module.css';

const FILTER_NAMES = Object.keys(AUDIT_FILTERS) as FilterName[];
const KINDS: Record<AuditEntryView['actor']['kind'], string> = {
  key: 'API key',
  user: 'Single sign-on',
  merchant: 'Merchant',
  system: 'System',
};

const COLUMNS: Column<AuditEntryView>[] = [
  {
    title: 'Action',
    cell: ({ action, confirmed }) => (
      <TwoLines
        first={<strong className={styles.action}>{action}</strong>}
        second={!confirmed && <Badge tone="warning">Not confirmed</Badge>}
      />
    ),
  },
  {
    title: 'Who',
    cell: ({ actor }) => (
      <TwoLines first={<span className={styles.actor}>{actor.name}</span>} second={KINDS[actor.kind]} />
    ),
  },
  { title: 'What', cell: (entry) => <Target entry={entry} /> },
  { title: 'Changes', wide: true, cell: ({ changes }) => <ChangeList changes={changes} /> },
  {
    title: 'When',
    align: 'end',
    cell: ({ at }) => <TwoLines first={<Ago at={at} />} second={<Timestamp at={at} />} />,
  },
];

export function AuditPage() {
  const { values, cursor, change } = useUrlQuery([...FILTER_NAMES, 'tenant']);
  const none =
    Object.keys(values).length > 0 ? (
      <Empty icon={SearchX} title="No entry matches">
        A name must match exactly.
      </Empty>
    ) : (
      <Empty icon={ScrollText} title="Nothing has been changed yet" />
    );
  return (
    <Page title="Audit log" hint="Who changed what, by the console, the API, the command line or the portal.">
      <div className="row">
        <SearchBox label="A tenant’s name" value={values.tenant} onSearch={(tenant) => change({ tenant })} />
        <AuditFilterButton values={values} onChange={change} />
        {FILTER_NAMES.map((name) => {
          const value = values[name];
          if (!value) return null;
          const isTime = (name === 'from' || name === 'to') && !Number.isNaN(Date.parse(value));
          return (
            <Chip
              key={name}
              title={AUDIT_FILTERS[name]}
              text={isTime ? formatTime(value) : value}
              onRemove={() => change({ [name]: undefined })}
            />
          );
        })}
      </div>
      <Card flush>
        <Paged query={useAudit({ ...values, cursor })} what="the audit log" none={none}>
          {(rows) => <Table label="Audit log" columns={COLUMNS} rows={rows} keyOf={({ id }) => id} />}
        </Paged>
      </Card>
    </Page>
  );
}

function Target({ entry }: { entry: AuditEntryView }) {
  const { action, tenant, target } = entry;
  // A session's id means nothing to a reader.
  const name = action.startsWith('session.') ? null : (target ?? tenant);
  if (name === null) return NOTHING;
  const page = pageOf(entry);
  return <TwoLines first={page ? <Link to={page}>{name}</Link> : name} second={tenant !== name && tenant} />;
}

function pageOf({ action, tenant, target }: AuditEntryView): string | undefined {
  const [noun, verb] = action.split('.');
  if (target === null || verb === 'delete') return undefined;
  if (noun === 'replay') return links.replay(target);
  if (tenant === null) return undefined;
  if (noun === 'callback') return links.callback({ id: target, tenant });
  if (noun === 'endpoint') return pathOf({ tenant, endpoint: target });
  return noun === 'tenant' ? links.tenant(tenant) : undefined;
}
