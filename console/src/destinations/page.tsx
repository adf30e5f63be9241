import { Globe } from 'lucide-react';
import { useDestinations } from '../api/queries.js';
import { useUrlQuery } from '../url.js';
import { Card } from '../ui/layout/card.js';
import { Chip } from '../ui/controls/chip.js';
import { Choices } from '../ui/controls/choices.js';
import { Empty } from '../ui/loading/empty.js';
import { Page } from '../ui/layout/page.js';
import { Paged } from '../ui/loading/pager.js';
import { SearchBox } from '../ui/controls/search-box.js';
import { plural } from '../format/numbers.js';
import { DestinationTable } from './table.js';

const STATES: [value: string, label: string][] = [
  ['', 'All'],
  ['down', 'Down'],
  ['throttled', 'Throttled'],
  ['failing', 'Failing'],
  ['disabled', 'Disabled'],
  ['healthy', 'Healthy'],
];

export function DestinationsPage() {
  const { values, cursor, change } = useUrlQuery(['q', 'state', 'fault']);
  const { q, state, fault } = values;
  const destinations = useDestinations({ q, state, fault, cursor });
  const none = (
    <Empty
      icon={Globe}
      title={q || state || fault ? 'No destination matches' : 'No destination has been called lately'}
    >
      Every destination that is unhealthy is listed, and the busiest of the healthy ones.
    </Empty>
  );
  return (
    <Page
      title="Destinations"
      hint="Which receivers are unhealthy and since when, worst first. Attempts are those of the last minute or two."
    >
      <div className="row">
        <SearchBox label="Tenant, endpoint or host" value={q} onSearch={(text) => change({ q: text })} />
        <Choices label="Show" options={STATES} value={state ?? ''} onChange={(chosen) => change({ state: chosen })} />
        {fault && <Chip title="Fault" text={fault} onRemove={() => change({ fault: undefined })} />}
      </div>
      <Card flush title={destinations.data && plural(destinations.data.total, 'destination')}>
        <Paged query={destinations} what="the destinations" none={none}>
          {(rows) => <DestinationTable destinations={rows} />}
        </Paged>
      </Card>
      <p className="muted">
        A destination is down after a run of connection errors, time-outs and 502–504. Its callbacks then wait and spend
        no attempt, while one goes out as a probe at least every 10 seconds. A throttled one has answered 429, and gets
        its callbacks at the pace that it can take.
      </p>
    </Page>
  );
}
