import { CircleCheck } from 'lucide-react';
import { useNavigate } from 'react-router';
import { useActivity, useDestinations, useTiers } from '../api/queries.js';
import { healthOf, worstFirst } from '../destinations/health.js';
import { DestinationTable } from '../destinations/table.js';
import { links } from '../links.js';
import { useAddress } from '../ui/address.js';
import { LinkButton } from '../ui/button.js';
import { Card } from '../ui/card.js';
import { Choices } from '../ui/choices.js';
import { Empty } from '../ui/empty.js';
import { Loaded } from '../ui/loaded.js';
import { Notice } from '../ui/notice.js';
import { Page } from '../ui/page.js';
import { SearchBox } from '../ui/search-box.js';
import { Chart } from './chart.js';
import { Headlines } from './headlines.js';
import { Ladder } from './ladder.js';
import styles from './page.module.css';
import { verdictOf } from './verdict.js';
import { WINDOWS } from './windows.js';

const MOST_DESTINATIONS = 6;

export function OverviewPage() {
  const navigate = useNavigate();
  const { values, change } = useAddress(['window']);
  const window = WINDOWS.find(({ name }) => name === values.window) ?? WINDOWS[0];
  const tiers = useTiers();
  const destinations = useDestinations();
  const activity = useActivity(window.name);
  const verdict = tiers.data && destinations.data && verdictOf(tiers.data, destinations.data.items);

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
    <Page title="Overview" actions={search}>
      {verdict && (
        <Notice role="region" label="Is it us or them?" tone={verdict.tone} title={verdict.title}>
          <p>{verdict.detail}</p>
        </Notice>
      )}
      <Headlines tiers={tiers.data} periods={activity.data?.items} during={window.during} />
      <div className="halves">
        <Card title="Retry ladder" hint="Waiting in a tier is healthy. Overdue is not.">
          <Loaded query={tiers} what="the tiers">
            {(data) => <Ladder tiers={data} />}
          </Loaded>
        </Card>
        <Card title="Deliveries and failures" hint={`Attempts ${window.during}`} actions={windows}>
          <Loaded query={activity} what="the chart">
            {(data) => <Chart activity={data} />}
          </Loaded>
        </Card>
      </div>
      <Card
        flush
        title="Destinations with failures"
        actions={<LinkButton to={links.destinations()}>See all</LinkButton>}
      >
        <Loaded query={destinations} what="the destinations">
          {({ items }) => {
            const troubled = worstFirst(items).filter((each) => healthOf(each) !== 'healthy');
            if (troubled.length > 0)
              return <DestinationTable brief destinations={troubled.slice(0, MOST_DESTINATIONS)} />;
            return <Empty icon={CircleCheck} tone="good" title="No destination is failing" />;
          }}
        </Loaded>
      </Card>
    </Page>
  );
}
