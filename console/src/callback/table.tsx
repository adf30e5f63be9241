import type { CallbackSummary } from '../api/types.js';
import { links } from '../links.js';
import { type Column, NOTHING, Table, TwoLines } from '../ui/display/table.js';
import { Ago, Timestamp, useNow } from '../ui/display/time.js';
import { resultName } from '../format/errors.js';
import { plural } from '../format/numbers.js';
import { formatRelative } from '../format/time.js';
import { StatusBadge } from './status.js';

const WAITS: Record<NonNullable<CallbackSummary['waitingFor']>, string> = {
  reply: 'one in flight',
  lane: 'waits its turn',
  resume: 'paused',
  destination: 'waits for its destination',
};

function Attempts({ totalAttempts, lastStatusCode, lastError, waitingFor, nextAttemptAt }: CallbackSummary) {
  const aheadMs = Date.parse(nextAttemptAt ?? '') - useNow();
  const next = waitingFor ? WAITS[waitingFor] : aheadMs >= 1000 && `next ${formatRelative(aheadMs)}`;
  const made = totalAttempts > 0 && plural(totalAttempts, 'attempt');
  return (
    <TwoLines
      first={resultName(lastStatusCode, lastError) || NOTHING}
      second={[made, next].filter(Boolean).join(' · ')}
    />
  );
}

const COLUMNS: Column<CallbackSummary>[] = [
  {
    title: 'Callback',
    cell: ({ id, reference, type }) => (
      <TwoLines first={reference ?? id} second={[type, reference && id].filter(Boolean).join(' · ')} />
    ),
  },
  { title: 'Status', phone: 'corner', cell: ({ status }) => <StatusBadge status={status} /> },
  { title: 'Tenant', cell: ({ tenant, host }) => <TwoLines first={tenant} second={host} /> },
  { title: 'Last result', phone: 'hidden', cell: (callback) => <Attempts {...callback} /> },
  {
    title: 'Requested',
    align: 'end',
    cell: ({ requestedAt }) => <TwoLines first={<Ago at={requestedAt} />} second={<Timestamp at={requestedAt} />} />,
  },
];

export function CallbackTable({ callbacks }: { callbacks: CallbackSummary[] }) {
  return (
    <Table
      label="Callbacks"
      columns={COLUMNS}
      rows={callbacks}
      keyOf={({ webhookId }) => webhookId}
      linkOf={links.callback}
    />
  );
}
