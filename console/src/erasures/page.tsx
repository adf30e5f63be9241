import { CircleStop } from 'lucide-react';
import { call } from '../api/client.js';
import type { ErasureView } from '../api/types.js';
import { count } from '../format/numbers.js';
import { links, segments } from '../links.js';
import { conditionsOf } from '../search/filter.js';
import { useForbidden } from '../session/scope.js';
import { Facts } from '../ui/display/facts.js';
import { Figure, Figures } from '../ui/display/figures.js';
import { Timestamp } from '../ui/display/time.js';
import { Action } from '../ui/forms/action.js';
import { Card } from '../ui/layout/card.js';
import { Page } from '../ui/layout/page.js';
import { Missing } from '../ui/loading/missing.js';
import { useSegments } from '../url.js';
import { ErasureBadge, ErasureBar, erasureName } from './progress.js';
import { useErasure } from './queries.js';

const PARENT = { title: 'Erasures', to: links.erasures() };
const NOTES: Record<ErasureView['status'], string> = {
  dry_run: 'Nothing was erased.',
  running: 'A worker does this. It goes on if you close this page, and after a restart of the service.',
  waiting: 'The callbacks that are left are still open. Each is erased once it has ended.',
  completed: 'The records in Kafka stay until their topics’ retention ends.',
  stopped: 'What it had erased by then stays erased.',
};

export function ErasurePage() {
  const [, id = ''] = useSegments();
  const query = useErasure(id);
  if (query.data) return <Erasure {...query.data} />;
  return (
    <Page title="Erasure" parent={PARENT}>
      <Missing query={query} what="erasure">
        The link may have been cut short, or the audit log’s retention may have passed.
      </Missing>
    </Page>
  );
}

function Erasure(erasure: ErasureView) {
  const { id, status, matched, erased, open, rejections, filter, createdAt, finishedAt } = erasure;
  const conditions = conditionsOf(filter).map(({ title, text }): [string, string] => [
    title,
    text === '***' ? 'Not kept' : text,
  ]);
  const stop = !finishedAt && <Stop id={id} />;
  return (
    <Page title={erasureName(erasure)} parent={PARENT} badge={<ErasureBadge {...erasure} />} actions={stop}>
      <Card title={`${count(erased)} of ${count(matched)} erased`} hint={NOTES[status]}>
        <ErasureBar {...erasure} />
      </Card>
      <Figures>
        <Figure name="Callbacks" value={count(matched)} note="matched when it began" />
        <Figure name="Erased" value={count(erased)} />
        <Figure name="Open" value={count(open)} note="when it last looked" />
        <Figure name="Rejected records" value={count(rejections)} note="matched when it began" />
      </Figures>
      <Card title="Details">
        <Facts
          facts={[
            ...conditions,
            ['Erasure', id],
            ['Started', <Timestamp key="started" at={createdAt} />],
            ['Ended', finishedAt && <Timestamp at={finishedAt} />],
          ]}
        />
      </Card>
    </Page>
  );
}

function Stop({ id }: { id: string }) {
  const stop = async () => {
    const { status } = await call<ErasureView>('DELETE', segments`/erasures/${id}`);
    return status === 'stopped' ? 'The erasure has stopped.' : 'Too late: the erasure had completed.';
  };
  return (
    <Action
      label="Stop"
      kind="danger"
      icon={CircleStop}
      blocked={useForbidden('admin')}
      title="Stop this erasure?"
      confirm="Stop the erasure"
      danger
      run={stop}
    >
      <p>What it has erased stays erased. The rest, open callbacks too, keep their data.</p>
    </Action>
  );
}
