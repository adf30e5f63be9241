import { KeyRound, Lock } from 'lucide-react';
import { call } from '../api/client.js';
import { useCaller, useKeys } from '../api/queries.js';
import type { StoredKeyView } from '../api/types.js';
import { formatRelative } from '../format/time.js';
import { links, segments } from '../links.js';
import { ROLE_NAMES, useForbidden } from '../session/scope.js';
import { Badge } from '../ui/display/badge.js';
import { type Column, Table, TwoLines } from '../ui/display/table.js';
import { Ago, useNow } from '../ui/display/time.js';
import { Action } from '../ui/forms/action.js';
import { Card } from '../ui/layout/card.js';
import { Page } from '../ui/layout/page.js';
import { Empty } from '../ui/loading/empty.js';
import { Loaded } from '../ui/loading/loaded.js';
import { CreateKey } from './create-key.js';
import { Link } from 'react-router';

const NEVER = <span className="muted">Never</span>;

const COLUMNS: Column<StoredKeyView>[] = [
  { title: 'Name', cell: ({ name }) => <Link to={links.audit({ actor: name })}>{name}</Link> },
  { title: 'Role', phone: 'corner', cell: ({ role }) => <Badge>{ROLE_NAMES[role]}</Badge> },
  {
    title: 'Created',
    cell: ({ createdAt, createdBy }) => <TwoLines first={<Ago at={createdAt} />} second={`by ${createdBy}`} />,
  },
  { title: 'Last used', cell: ({ lastUsedAt }) => (lastUsedAt ? <Ago at={lastUsedAt} /> : NEVER) },
  { title: 'Expires', cell: ({ expiresAt }) => (expiresAt ? <Expiry at={expiresAt} /> : NEVER) },
  { title: 'Action', align: 'end', cell: (stored) => <Revoke stored={stored} /> },
];

export function KeysPage() {
  const forbidden = useForbidden('admin');
  const hint =
    'Give each person and program its own, so that the audit log can name them. Keys from the environment are not listed.';
  return (
    <Page title="API keys" hint={hint} actions={<CreateKey blocked={forbidden} />}>
      <Card flush>{forbidden ? <Empty icon={Lock} title="Only an admin can see the keys" /> : <KeyTable />}</Card>
    </Page>
  );
}

function KeyTable() {
  return (
    <Loaded query={useKeys()} what="the keys">
      {({ items }) =>
        items.length > 0 ? (
          <Table label="API keys" columns={COLUMNS} rows={items} keyOf={({ id }) => id} />
        ) : (
          <Empty icon={KeyRound} title="No key is stored">
            A stored key has a name, a role and an expiry, and can be revoked without a restart.
          </Empty>
        )
      }
    </Loaded>
  );
}

function Expiry({ at }: { at: string }) {
  return Date.parse(at) > useNow() ? <Ago at={at} /> : <Badge tone="bad">Expired</Badge>;
}

function Revoke({ stored: { id, name, lastUsedAt } }: { stored: StoredKeyView }) {
  const now = useNow();
  const caller = useCaller().data;
  const revoke = async () => {
    await call('DELETE', segments`/keys/${id}`);
    return `Revoked the key of ${name}.`;
  };
  return (
    <Action label="Revoke" title={`Revoke the key of ${name}?`} confirm="Revoke the key" danger run={revoke}>
      <p>
        {lastUsedAt ? `It was last used ${formatRelative(Date.parse(lastUsedAt) - now)}.` : 'It has not been used.'} It
        stops working within 2 seconds, and whoever signed in with it is signed out. This can’t be undone.
      </p>
      {caller?.kind === 'key' && caller.name === name && <p>You are signed in with a key of this name.</p>}
    </Action>
  );
}
