import { CircleCheck, SearchX } from 'lucide-react';
import { Link } from 'react-router';
import { useRejections } from '../api/queries.js';
import type { RejectionView } from '../api/types.js';
import { useUrlQuery } from '../url.js';
import { Badge } from '../ui/display/badge.js';
import { Card } from '../ui/layout/card.js';
import { Chip } from '../ui/controls/chip.js';
import { Choices } from '../ui/controls/choices.js';
import { Empty } from '../ui/loading/empty.js';
import { Page } from '../ui/layout/page.js';
import { Paged } from '../ui/loading/pager.js';
import { Prose } from '../ui/display/prose.js';
import { SearchBox } from '../ui/controls/search-box.js';
import { type Column, Table, TwoLines } from '../ui/display/table.js';
import { Ago, Timestamp } from '../ui/display/time.js';
import { links } from '../links.js';

const REASONS: Record<RejectionView['reason'], string> = {
  invalid: 'Invalid',
  undecodable: 'Undecodable',
  too_large: 'Too large',
  conflict: 'Conflict',
  unknown_policy: 'Unknown policy',
  unknown_endpoint: 'Unknown endpoint',
  unknown_callback: 'Unknown callback',
};

const COLUMNS: Column<RejectionView>[] = [
  {
    title: 'Record',
    cell: ({ id, reference, key, tenant }) => (
      <TwoLines
        first={<strong>{reference ?? id ?? key ?? 'No id'}</strong>}
        second={[tenant, reference && id, key && 'Kafka key'].filter(Boolean).join(' · ')}
      />
    ),
  },
  {
    title: 'What is wrong',
    wide: true,
    cell: ({ message, topic, partition, offset }) => (
      <TwoLines first={<Prose text={message} />} second={`${topic}, partition ${partition}, offset ${offset}`} />
    ),
  },
  {
    title: 'Reason',
    phone: 'corner',
    cell: ({ reason, replacedBy }) => (
      <TwoLines
        first={<Badge tone={replacedBy ? 'neutral' : 'bad'}>{REASONS[reason]}</Badge>}
        second={replacedBy && <Link to={links.callback(replacedBy)}>Accepted since</Link>}
      />
    ),
  },
  {
    title: 'Rejected',
    align: 'end',
    cell: ({ rejectedAt }) => <TwoLines first={<Ago at={rejectedAt} />} second={<Timestamp at={rejectedAt} />} />,
  },
];

export function RejectionsPage() {
  const { values, cursor, change } = useUrlQuery(['q', 'reason', 'tenant']);
  const rejections = useRejections({ ...values, cursor });
  const none =
    Object.keys(values).length > 0 ? (
      <Empty icon={SearchX} title="No rejection matches" />
    ) : (
      <Empty icon={CircleCheck} tone="good" title="Nothing has been rejected">
        A record that can’t be used shows up here, with what is wrong and what to write instead.
      </Empty>
    );
  return (
    <Page title="Rejections" hint="Records that could not be used. Nothing was sent: fix each and produce it again.">
      <div className="row">
        <SearchBox label="Order number, id or Kafka key" value={values.q} onSearch={(q) => change({ q })} />
      </div>
      <div className="row">
        <Choices
          label="Reason"
          options={[['', 'All'], ...Object.entries(REASONS)]}
          value={values.reason ?? ''}
          onChange={(reason) => change({ reason })}
        />
        {values.tenant && <Chip title="Tenant" text={values.tenant} onRemove={() => change({ tenant: undefined })} />}
      </div>
      <Card flush>
        <Paged query={rejections} what="the rejections" none={none}>
          {(items) => <Table label="Rejections" columns={COLUMNS} rows={items} keyOf={({ eventId }) => eventId} />}
        </Paged>
      </Card>
    </Page>
  );
}
