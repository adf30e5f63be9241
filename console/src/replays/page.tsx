import { CircleStop } from 'lucide-react';
import { call } from '../api/client.js';
import { useReplay } from '../api/queries.js';
import type { ReplayProgress, ReplayView } from '../api/types.js';
import { links, segments } from '../links.js';
import { conditionsOf } from '../search/filter.js';
import { useForbidden } from '../session/scope.js';
import { TenantDestinations } from '../tenants/destinations.js';
import { Action } from '../ui/forms/action.js';
import { useSegments } from '../url.js';
import { LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Copyable } from '../ui/controls/copy.js';
import { Facts } from '../ui/display/facts.js';
import { Figure, Figures } from '../ui/display/figures.js';
import { Missing } from '../ui/loading/missing.js';
import { Page } from '../ui/layout/page.js';
import { Timestamp } from '../ui/display/time.js';
import { count, percent } from '../format/numbers.js';
import { formatDuration } from '../format/time.js';
import { ReplayBadge, ReplayBar, replayName } from './progress.js';
import { describeSkips } from './skips.js';
import { WaitNotice } from './wait-notice.js';

const PARENT = { title: 'Replays', to: links.replays() };
const NOTES = {
  running: 'It goes on if you close this page, and after a restart of the service.',
  completed: 'All have been handed to the workers. One that fails again climbs its ladder as usual.',
  stopped: 'Those that were already queued are still sent.',
};

export function ReplayPage() {
  const [, id = ''] = useSegments();
  const query = useReplay(id);
  if (query.data) return <Replay replay={query.data} />;
  return (
    <Page title="Replay" parent={PARENT}>
      <Missing query={query} what="replay">
        The link may have been cut short, or the replay’s retention may have passed.
      </Missing>
    </Page>
  );
}

function Replay({ replay }: { replay: ReplayProgress }) {
  const { id, status, matched, queued, skipped, filter, rewriteUrl, ratePerSecond, createdAt, finishedAt } = replay;
  const left = matched - queued - skipped;
  const isStalled = replay.waitingFor === 'worker' || replay.waitingFor === 'kafka';
  const toGo = isStalled ? 'waiting' : `about ${formatDuration(Math.ceil(left / ratePerSecond) * 1000)} to go`;
  const conditions = conditionsOf(filter);
  const actions = (
    <>
      <LinkButton to={links.search({ replay: id })}>See the callbacks</LinkButton>
      {status === 'running' && <Stop id={id} />}
    </>
  );
  return (
    <Page title={replayName(replay)} parent={PARENT} badge={<ReplayBadge {...replay} />} actions={actions}>
      <WaitNotice {...replay} />
      {status !== 'dry_run' && (
        <Card title={`${matched ? percent(queued + skipped, matched) : '100%'} done`} hint={NOTES[status]}>
          <ReplayBar {...replay} />
        </Card>
      )}
      <Figures>
        <Figure name="Matched" value={count(matched)} note="when it began" />
        <Figure name="Queued" value={count(queued)} note="handed to the workers" />
        <Figure name="Skipped" value={count(skipped)} note={describeSkips(replay)} />
        <Figure name="Left" value={count(left)} note={status === 'running' ? toGo : 'not sent'} />
      </Figures>
      {filter.tenant && status !== 'dry_run' && <TenantDestinations tenant={filter.tenant} />}
      <div className="halves">
        <Card title="Which callbacks">
          {conditions.length > 0 ? <Facts facts={conditions.map(({ title, text }) => [title, text])} /> : <p>All.</p>}
        </Card>
        <Card title="Details">
          <Facts
            facts={[
              ['Id', <Copyable key="id" text={id} what="id" />],
              ['URL prefix', rewriteUrl && <code>{rewriteUrl.from}</code>],
              ['Replaced with', rewriteUrl && <code>{rewriteUrl.to}</code>],
              ['Pace', `${count(ratePerSecond)} a second`],
              ['Started', <Timestamp key="started" at={createdAt} />],
              ['Ended', finishedAt && <Timestamp at={finishedAt} />],
            ]}
          />
        </Card>
      </div>
    </Page>
  );
}

function Stop({ id }: { id: string }) {
  return (
    <Action
      label="Stop"
      kind="danger"
      icon={CircleStop}
      blocked={useForbidden('operate')}
      title="Stop this replay?"
      confirm="Stop the replay"
      danger
      run={() =>
        call<ReplayView>('DELETE', segments`/replays/${id}`).then(({ status }) =>
          status === 'stopped' ? 'The replay has stopped.' : 'Too late: the replay had queued all its callbacks.',
        )
      }
    >
      <p>Callbacks that are already queued are still sent. The rest stay as they are, for a later replay.</p>
    </Action>
  );
}
