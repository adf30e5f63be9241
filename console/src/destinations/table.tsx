import { Link } from 'react-router';
import { pathOf } from '../api/addressee.js';
import type { DestinationView } from '../api/types.js';
import { links } from '../links.js';
import { Badge } from '../ui/display/badge.js';
import { Bar } from '../ui/display/bar.js';
import { type Column, NOTHING, Table, TwoLines } from '../ui/display/table.js';
import { useNow } from '../ui/display/time.js';
import type { Tone } from '../ui/tone.js';
import { resultName } from '../format/errors.js';
import { count } from '../format/numbers.js';
import { formatDuration } from '../format/time.js';
import { type Health, healthOf, nameOf } from './health.js';

const STATES: Record<Health, { name: string; tone: Tone }> = {
  heldUp: { name: 'Held up by us', tone: 'bad' },
  refused: { name: 'Refused by us', tone: 'warning' },
  disabled: { name: 'Disabled', tone: 'bad' },
  down: { name: 'Down', tone: 'bad' },
  throttled: { name: 'Throttled', tone: 'warning' },
  failing: { name: 'Failing', tone: 'bad' },
  degraded: { name: 'Some failures', tone: 'warning' },
  healthy: { name: 'Healthy', tone: 'good' },
};

function LastFailure(destination: DestinationView) {
  const { tenant, endpoint, lastError, lastStatusCode, failingSince, ownFault, disabled } = destination;
  const now = useNow();
  if (ownFault) return ownFault;
  if (disabled && endpoint) {
    const toEndpoint = <Link to={pathOf({ tenant, endpoint })}>See why, and resume</Link>;
    return <TwoLines first={resultName(disabled.lastStatusCode, disabled.lastError)} second={toEndpoint} />;
  }
  if (!lastError) return NOTHING;
  const since = failingSince && `failing for ${formatDuration(Math.max(1000, now - Date.parse(failingSince)), 1)}`;
  return <TwoLines first={resultName(lastStatusCode, lastError)} second={since} />;
}

const MAIN: Column<DestinationView>[] = [
  {
    title: 'Destination',
    cell: ({ tenant, endpoint, host }) => (
      <TwoLines first={endpoint ? `${tenant} / ${endpoint}` : tenant} second={host} />
    ),
  },
  {
    title: 'State',
    phone: 'corner',
    cell: (destination) => {
      const { name, tone } = STATES[healthOf(destination)];
      return (
        <Badge tone={tone} dot>
          {destination.paused && !destination.disabled ? `${name}, paused` : name}
        </Badge>
      );
    },
  },
  { title: 'Last failure', cell: (destination) => <LastFailure {...destination} /> },
  {
    title: 'Failed attempts',
    // Workers report only their busiest destinations, so 0 may also mean that the count is not known.
    cell: ({ attempts, failures }) =>
      attempts === 0 ? (
        NOTHING
      ) : (
        <>
          {count(failures)} <span className="muted">of {count(attempts)}</span>
          <Bar tone="bad" share={failures / Math.max(1, attempts)} />
        </>
      ),
  },
  {
    title: 'Open callbacks',
    align: 'end',
    cell: (destination) => (
      <Link to={links.callbacksTo(destination, { status: 'open' })}>
        {count(destination.open)}
        <span className="for-screen-readers"> open callbacks</span>
      </Link>
    ),
  },
];

const MORE: Column<DestinationView>[] = [
  {
    title: 'Replies in',
    align: 'end',
    cell: ({ latencyMs }) => (latencyMs === null ? NOTHING : formatDuration(latencyMs)),
  },
  {
    title: 'In flight',
    align: 'end',
    cell: ({ inFlight, limit }) => (
      <>
        {count(inFlight)} <span className="muted">of {count(Math.floor(limit))}</span>
      </>
    ),
  },
];

export function DestinationTable({ destinations, brief }: { destinations: DestinationView[]; brief?: boolean }) {
  return (
    <Table
      label="Destinations"
      columns={brief ? MAIN : [...MAIN, ...MORE]}
      rows={destinations}
      keyOf={nameOf}
      linkOf={(destination) => links.callbacksTo(destination)}
    />
  );
}
