import { Inbox, RefreshCw, SearchX } from 'lucide-react';
import { Link } from 'react-router';
import { Button } from '../../src/ui/controls/button.js';
import { Choices } from '../../src/ui/controls/choices.js';
import { SearchBox } from '../../src/ui/controls/search-box.js';
import { Badge } from '../../src/ui/display/badge.js';
import { type Column, NOTHING, Table, TwoLines } from '../../src/ui/display/table.js';
import { Card } from '../../src/ui/layout/card.js';
import { Page } from '../../src/ui/layout/page.js';
import { Empty } from '../../src/ui/loading/empty.js';
import { Paged } from '../../src/ui/loading/pager.js';
import { useUrlQuery } from '../../src/url.js';
import { useCallbacks } from '../api/queries.js';
import type { CallbackSummary } from '../api/types.js';
import { EndpointAlerts } from '../endpoints/health.js';
import { t } from '../language/language.js';
import { Time } from '../language/time.js';
import { links } from '../links.js';
import { resultName, TONES } from './explanations.js';
import { ReplayProgress, ResendFailed } from './replay.js';

const PAGE_SIZE = '25';

export function CallbacksPage() {
  const { values, cursor, change } = useUrlQuery(['q', 'status', 'endpoint', 'replay']);
  const query = useCallbacks({ ...values, cursor, limit: PAGE_SIZE });
  const { title, hint, show } = t.callbacks;
  const narrowedTo = values.replay
    ? t.callbacks.onlyReplay
    : values.endpoint && t.callbacks.onlyEndpoint(values.endpoint);
  const none =
    Object.keys(values).length > 0 ? (
      <Empty icon={SearchX} title={t.callbacks.noMatch}>
        {values.q && t.callbacks.noMatchHint}
      </Empty>
    ) : (
      <Empty icon={Inbox} title={t.callbacks.none}>
        {t.callbacks.noneHint}
      </Empty>
    );
  return (
    <Page title={title} hint={hint} actions={<ResendFailed endpoint={values.endpoint} />}>
      <EndpointAlerts />
      <ReplayProgress />
      <div className="row">
        <SearchBox label={t.callbacks.search} value={values.q} onSearch={(q) => change({ q })} />
        <Choices
          label={show.label}
          value={values.status ?? ''}
          onChange={(status) => change({ status })}
          options={[
            ['', show.all],
            ['failed,expired', show.failed],
            ['open', show.waiting],
            ['delivered', show.delivered],
          ]}
        />
        <Button
          icon={RefreshCw}
          aria-label={t.callbacks.refresh}
          busy={query.isFetching && !values.replay}
          onClick={() => void query.refetch()}
        />
      </div>
      {narrowedTo && (
        <p className="muted">
          {narrowedTo} · <Link to={links.callbacks()}>{t.callbacks.showAll}</Link>
        </p>
      )}
      <Card flush>
        <Paged query={query} what={t.callbacks.what} none={none}>
          {(items) => (
            <Table
              label={title}
              columns={columns()}
              rows={items}
              keyOf={({ id }) => id}
              linkOf={({ id }) => links.callback(id)}
            />
          )}
        </Paged>
      </Card>
    </Page>
  );
}

function columns(): Column<CallbackSummary>[] {
  const titles = t.callbacks.columns;
  return [
    { title: titles.order, cell: ({ reference, id, type }) => <TwoLines first={reference ?? id} second={type} /> },
    {
      title: titles.status,
      phone: 'corner',
      cell: ({ status }) => (
        <Badge tone={TONES[status]} dot>
          {t.statuses[status]}
        </Badge>
      ),
    },
    { title: titles.to, phone: 'hidden', cell: ({ endpoint, host }) => endpoint ?? host ?? NOTHING },
    {
      title: titles.answer,
      cell: ({ lastStatusCode, lastError, totalAttempts }) => (
        <TwoLines
          first={resultName(lastStatusCode, lastError) || NOTHING}
          second={totalAttempts > 1 && t.callbacks.attempts(totalAttempts)}
        />
      ),
    },
    { title: titles.created, align: 'end', cell: ({ requestedAt }) => <Time at={requestedAt} /> },
  ];
}
