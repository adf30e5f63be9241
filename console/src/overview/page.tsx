import { CircleCheck } from 'lucide-react';
import { useNavigate } from 'react-router';
import { healthOf, worstFirst } from '../destinations/health.js';
import { DestinationTable } from '../destinations/table.js';
import { links } from '../links.js';
import { plural } from '../format/numbers.js';
import { PauseEverything } from '../pause/pause.js';
import { usePause } from '../pause/query.js';
import { useUrlQuery } from '../url.js';
import { LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Choices } from '../ui/controls/choices.js';
import { Empty } from '../ui/loading/empty.js';
import { Notice } from '../ui/messages/notice.js';
import { Page } from '../ui/layout/page.js';
import { SearchBox } from '../ui/controls/search-box.js';
import { Chart } from './chart.js';
import { Headlines } from './headlines.js';
import { Known } from './known.js';
import { Ladder } from './ladder.js';
import styles from './page.module.css';
import { useReadings } from './readings.js';
import { verdictOf } from './verdict.js';
import type { ActivityWindow } from '../api/types.js';

const MAX_DESTINATIONS = 6;

/** The first is the default. */
const WINDOWS = [
  { name: '15m', during: 'in the last 15 minutes' },
  { name: '1h', during: 'in the last hour' },
  { name: '6h', during: 'in the last 6 hours' },
  { name: '24h', during: 'in the last 24 hours' },
  { name: '7d', during: 'in the last 7 days' },
] as const satisfies { name: ActivityWindow; during: string }[];

export function OverviewPage() {
  const navigate = useNavigate();
  const { values, change } = useUrlQuery(['window']);
  const window = WINDOWS.find(({ name }) => name === values.window) ?? WINDOWS[0];
  const { stores, tiers, destinations, activity } = useReadings(window.name);
  const { data, error } = usePause();
  const verdict = verdictOf({ stores, tiers, destinations, pause: { value: data, error: error?.message } });
  const { theirs = 0, ours = 0 } = destinations.value?.faults ?? {};
  const counted = (
    <div className="row">
      {theirs > 0 && (
        <LinkButton to={links.destinations({ fault: 'theirs' })}>
          {`See the ${plural(theirs, 'failing destination')}`}
        </LinkButton>
      )}
      {ours > 0 && (
        <LinkButton to={links.destinations({ fault: 'ours' })}>
          {`See the ${plural(ours, 'destination')} that we hold up`}
        </LinkButton>
      )}
    </div>
  );

  const search = (
    <div className={styles.search}>
      <SearchBox label="Order number, id or webhook-id" onSearch={(q) => void navigate(links.search({ q }))} />
    </div>
  );
  const windows = (
    <Choices
      label="Period"
      options={WINDOWS.map(({ name }) => [name, name] as const)}
      value={window.name}
      onChange={(name) => change({ window: name })}
    />
  );
  return (
    <Page
      title="Overview"
      actions={
        <>
          {search}
          <PauseEverything />
        </>
      }
    >
      <Notice
        role="region"
        label="Is it us or them?"
        tone={verdict.tone}
        title={verdict.title}
        action={theirs + ours > 0 && counted}
      >
        <p>{verdict.detail}</p>
      </Notice>
      <Headlines tiers={tiers.value} periods={activity.value?.items} during={window.during} />
      <div className="halves">
        <Card title="Retry ladder" hint="Waiting in a tier is healthy. Overdue is not.">
          <Known reading={tiers} what="the tiers">
            {(data) => <Ladder tiers={data} />}
          </Known>
        </Card>
        <Card title="Deliveries and failures" hint={`Attempts ${window.during}`} actions={windows}>
          <Known reading={activity} what="the chart">
            {(data) => <Chart activity={data} />}
          </Known>
        </Card>
      </div>
      <Card
        flush
        title="Destinations with failures"
        actions={<LinkButton to={links.destinations()}>See all</LinkButton>}
      >
        <Known reading={destinations} what="the destinations">
          {({ items }) => {
            const unhealthy = worstFirst(items).filter((each) => healthOf(each) !== 'healthy');
            if (unhealthy.length > 0)
              return <DestinationTable brief destinations={unhealthy.slice(0, MAX_DESTINATIONS)} />;
            return <Empty icon={CircleCheck} tone="good" title="No destination is failing" />;
          }}
        </Known>
      </Card>
    </Page>
  );
}
