import { History, Plus } from 'lucide-react';
import { useReplays } from '../api/queries.js';
import type { ReplayView } from '../api/types.js';
import { links } from '../links.js';
import { useUrlQuery } from '../url.js';
import { LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Empty } from '../ui/loading/empty.js';
import { Page } from '../ui/layout/page.js';
import { Paged } from '../ui/loading/pager.js';
import { type Column, Table, TwoLines } from '../ui/display/table.js';
import { Ago, Timestamp } from '../ui/display/time.js';
import { count } from '../format/numbers.js';
import { ReplayBadge, ReplayBar, replayName } from './progress.js';

const COLUMNS: Column<ReplayView>[] = [
  {
    title: 'Replay',
    cell: (replay) => (
      <TwoLines first={replayName(replay)} second={replay.rewriteUrl ? `to ${replay.rewriteUrl.to}` : replay.id} />
    ),
  },
  { title: 'Status', phone: 'corner', cell: (replay) => <ReplayBadge {...replay} /> },
  {
    title: 'Progress',
    cell: (replay) => (
      <>
        {count(replay.queued + replay.skipped)} <span className="muted">of {count(replay.matched)}</span>
        <ReplayBar {...replay} />
      </>
    ),
  },
  { title: 'Pace', phone: 'hidden', align: 'end', cell: ({ ratePerSecond }) => `${count(ratePerSecond)} a second` },
  {
    title: 'Started',
    align: 'end',
    cell: ({ createdAt }) => <TwoLines first={<Ago at={createdAt} />} second={<Timestamp at={createdAt} />} />,
  },
];

export function ReplaysPage() {
  const replays = useReplays({ cursor: useUrlQuery([]).cursor });
  const create = (
    <LinkButton kind="primary" icon={Plus} to={links.newReplay()}>
      New replay
    </LinkButton>
  );
  const none = (
    <Empty icon={History} title="No replays yet">
      After a merchant’s outage, replay its failed callbacks: to a corrected address if need be, and with a dry run
      first.
    </Empty>
  );
  return (
    <Page title="Replays" hint="Send many callbacks again, at a pace that the receiver can take." actions={create}>
      <Card flush>
        <Paged query={replays} what="the replays" none={none}>
          {(items) => (
            <Table
              label="Replays"
              columns={COLUMNS}
              rows={items}
              keyOf={({ id }) => id}
              linkOf={({ id }) => links.replay(id)}
            />
          )}
        </Paged>
      </Card>
    </Page>
  );
}
