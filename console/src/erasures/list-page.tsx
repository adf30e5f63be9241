import { Eraser, Plus } from 'lucide-react';
import type { ErasureView } from '../api/types.js';
import { count } from '../format/numbers.js';
import { links } from '../links.js';
import { LinkButton } from '../ui/controls/button.js';
import { type Column, Table, TwoLines } from '../ui/display/table.js';
import { Ago, Timestamp } from '../ui/display/time.js';
import { Card } from '../ui/layout/card.js';
import { Page } from '../ui/layout/page.js';
import { Empty } from '../ui/loading/empty.js';
import { Paged } from '../ui/loading/pager.js';
import { useUrlQuery } from '../url.js';
import { ErasureBadge, erasureName } from './progress.js';
import { useErasures } from './queries.js';

const COLUMNS: Column<ErasureView>[] = [
  { title: 'Erasure', cell: (erasure) => <TwoLines first={erasureName(erasure)} second={erasure.id} /> },
  { title: 'Status', phone: 'corner', cell: (erasure) => <ErasureBadge {...erasure} /> },
  { title: 'Erased', cell: ({ erased, matched }) => `${count(erased)} of ${count(matched)}` },
  {
    title: 'Started',
    align: 'end',
    cell: ({ createdAt: at }) => <TwoLines first={<Ago at={at} />} second={<Timestamp at={at} />} />,
  },
];

const NEW_ERASURE = (
  <LinkButton kind="primary" icon={Plus} to={links.newErasure()}>
    New erasure
  </LinkButton>
);

const NONE = (
  <Empty icon={Eraser} title="No erasures yet">
    When a buyer or a merchant asks, erase their callbacks by order or by tenant, with a dry run first.
  </Empty>
);

export function ErasuresPage() {
  const erasures = useErasures(useUrlQuery([]).cursor);
  const linkOf = ({ id }: ErasureView) => links.erasure(id);
  return (
    <Page title="Erasures" hint="Remove the personal data of many callbacks, for good." actions={NEW_ERASURE}>
      <Card flush>
        <Paged query={erasures} what="the erasures" none={NONE}>
          {(rows) => <Table label="Erasures" columns={COLUMNS} rows={rows} keyOf={({ id }) => id} linkOf={linkOf} />}
        </Paged>
      </Card>
    </Page>
  );
}
