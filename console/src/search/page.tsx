import { History, RefreshCw } from 'lucide-react';
import { useCallbacks } from '../api/queries.js';
import { CallbackTable } from '../callback/table.js';
import { links } from '../links.js';
import { RejectedNotice } from '../rejections/notice.js';
import { useUrlQuery } from '../url.js';
import { Button, LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Chip } from '../ui/controls/chip.js';
import { Choices } from '../ui/controls/choices.js';
import { Page } from '../ui/layout/page.js';
import { Paged } from '../ui/loading/pager.js';
import { SearchBox } from '../ui/controls/search-box.js';
import { FilterButton } from './filter-button.js';
import { conditionsOf, FILTER_NAMES, STATUS_CHOICES } from './filter.js';
import { NoCallbacks } from './no-callbacks.js';
import type { CallbackSummary } from '../api/types.js';

export function SearchPage() {
  const { values: filter, cursor, change } = useUrlQuery(FILTER_NAMES);
  const callbacks = useCallbacks({ ...filter, cursor });
  const statuses = [['', 'All'] as const, ...STATUS_CHOICES];
  const status = filter.status ?? '';
  const hasOwnControl = (name: string) => name === 'q' || (name === 'status' && statuses.some(([is]) => is === status));

  const actions = (
    <>
      <Button icon={RefreshCw} busy={callbacks.isFetching} onClick={() => void callbacks.refetch()}>
        Refresh
      </Button>
      <LinkButton icon={History} to={links.newReplay({ ...filter, q: exactSearch(filter.q, callbacks.data?.items) })}>
        Replay…
      </LinkButton>
    </>
  );
  return (
    <Page title="Callbacks" actions={actions}>
      <div className="row">
        <SearchBox label="Order number, id or webhook-id" value={filter.q} onSearch={(q) => change({ q })} />
        <FilterButton filter={filter} onChange={change} />
      </div>
      <div className="row">
        <Choices label="Status" options={statuses} value={status} onChange={(chosen) => change({ status: chosen })} />
        {conditionsOf(filter)
          .filter(({ name }) => !hasOwnControl(name))
          .map(({ name, title, text }) => (
            <Chip key={name} title={title} text={text} onRemove={() => change({ [name]: undefined })} />
          ))}
      </div>
      {filter.q && <RejectedNotice q={filter.q} tenant={filter.tenant} />}
      <Card flush>
        <Paged query={callbacks} what="the callbacks" none={<NoCallbacks filter={filter} />}>
          {(items) => <CallbackTable callbacks={items} />}
        </Paged>
      </Card>
    </Page>
  );
}

/** A replay does not search by an order's number. So if the number has found one order, it is given that order's name. */
function exactSearch(q: string | undefined, found: CallbackSummary[] = []): string | undefined {
  const names = new Set(found.map(({ id, reference }) => reference ?? id));
  return q && /^#?\d+$/.test(q) && names.size === 1 ? [...names][0] : q;
}
