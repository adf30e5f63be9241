import { Globe } from 'lucide-react';
import { useDestinations } from '../api/queries.js';
import { useAddress } from '../ui/address.js';
import { Card } from '../ui/card.js';
import { Choices } from '../ui/choices.js';
import { Empty } from '../ui/empty.js';
import { Loaded } from '../ui/loaded.js';
import { Page } from '../ui/page.js';
import { SearchBox } from '../ui/search-box.js';
import { isFailing, nameOf, worstFirst } from './health.js';
import { DestinationTable } from './table.js';

export function DestinationsPage() {
  const { values, change } = useAddress(['q', 'show']);
  const { q = '', show = '' } = values;
  return (
    <Page title="Destinations" hint="Who is being called, and how they have answered in the last minute or two.">
      <div className="row">
        <SearchBox label="Tenant, endpoint or host" value={q} onSearch={(text) => change({ q: text })} />
        <Choices
          label="Show"
          options={[
            ['', 'All'],
            ['failing', 'Failing'],
          ]}
          value={show}
          onChange={(chosen) => change({ show: chosen })}
        />
      </div>
      <Card flush>
        <Loaded query={useDestinations()} what="the destinations">
          {({ items }) => {
            const shown = items.filter(
              (each) => nameOf(each).toLowerCase().includes(q.toLowerCase()) && (!show || isFailing(each)),
            );
            if (shown.length > 0) return <DestinationTable destinations={worstFirst(shown)} />;
            return (
              <Empty
                icon={Globe}
                title={items.length > 0 ? 'No destination matches' : 'No destination has been called lately'}
              >
                Each worker reports its failing and its busiest destinations every two seconds.
              </Empty>
            );
          }}
        </Loaded>
      </Card>
      <p className="muted">
        A breaker opens on a run of connection errors, time-outs and 502–504. While it is open, one attempt a second
        probes the destination; the other callbacks are held and spend no attempt. Any other reply closes it.
      </p>
    </Page>
  );
}
