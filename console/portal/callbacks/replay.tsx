import { RotateCw } from 'lucide-react';
import { useState } from 'react';
import { fromLocalField, toLocalField } from '../../src/format/time.js';
import { LinkButton } from '../../src/ui/controls/button.js';
import { Bar } from '../../src/ui/display/bar.js';
import { Action } from '../../src/ui/forms/action.js';
import { Input, Select } from '../../src/ui/forms/field.js';
import type { Values } from '../../src/ui/forms/form.js';
import { Notice } from '../../src/ui/messages/notice.js';
import { call } from '../api/client.js';
import { useEndpoints, useReadOnly, useReplays } from '../api/queries.js';
import type { ReplayView } from '../api/types.js';
import { t } from '../language/language.js';
import { links } from '../links.js';

const HOUR_MS = 3_600_000;
const PERIOD_HOURS: Partial<Record<string, number>> = { hour: 1, day: 24, week: 7 * 24, month: 30 * 24 };
/** How long the result of a finished replay stays on the page. */
const SHOWN_FOR_MS = 10 * 60_000;

const hoursAgo = (hours: number): string => new Date(Date.now() - hours * HOUR_MS).toISOString();

async function start({ period = '', from, endpoint }: Values): Promise<string> {
  const hours = PERIOD_HOURS[period];
  const body = { from: hours ? hoursAgo(hours) : fromLocalField(from), endpoint };
  return t.replay.started((await call<ReplayView>('POST', '/replays', { body })).matched);
}

export function ResendFailed({ endpoint }: { endpoint?: string }) {
  return (
    <Action
      label={t.replay.start}
      icon={RotateCw}
      blocked={useReadOnly()}
      title={t.replay.title}
      confirm={t.replay.confirm}
      run={start}
    >
      <p>{t.replay.hint}</p>
      <ReplayFields endpoint={endpoint} />
    </Action>
  );
}

function ReplayFields({ endpoint }: { endpoint?: string }) {
  const [period, setPeriod] = useState('day');
  const names = useEndpoints().data?.items.map(({ id }) => [id, id] as const) ?? [];
  return (
    <>
      <Select
        label={t.replay.since}
        name="period"
        options={Object.entries(t.replay.periods)}
        value={period}
        onChange={({ target }) => setPeriod(target.value)}
      />
      {period === 'custom' && (
        <Input
          label={t.replay.time}
          name="from"
          type="datetime-local"
          required
          defaultValue={toLocalField(hoursAgo(24))?.slice(0, 16)}
        />
      )}
      {names.length > 0 && (
        <Select
          label={t.replay.endpoint}
          name="endpoint"
          options={[['', t.replay.everywhere], ...names]}
          defaultValue={endpoint}
        />
      )}
    </>
  );
}

export function ReplayProgress() {
  const replay = useReplays().data?.items[0];
  if (!replay?.matched || Date.now() - Date.parse(replay.finishedAt ?? '') > SHOWN_FOR_MS) return null;
  const { id, status, matched, queued, skipped } = replay;
  const isRunning = status === 'running';
  return (
    <div role="status">
      <Notice
        tone={isRunning ? 'info' : 'good'}
        title={isRunning ? t.replay.running(queued + skipped, matched) : t.replay.finished(queued)}
        action={<LinkButton to={links.callbacks({ replay: id })}>{t.replay.results}</LinkButton>}
      >
        {isRunning && <Bar share={(queued + skipped) / matched} tone="info" label={t.replay.progress} />}
        {!isRunning && skipped > 0 && <p>{t.replay.skipped(skipped)}</p>}
      </Notice>
    </div>
  );
}
