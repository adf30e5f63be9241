import { Pause, Play } from 'lucide-react';
import { call } from '../api/client.js';
import type { PauseView } from '../api/types.js';
import { formatTime } from '../format/time.js';
import { useForbidden } from '../session/scope.js';
import { Ago } from '../ui/display/time.js';
import { Action } from '../ui/forms/action.js';
import { Notice } from '../ui/messages/notice.js';
import styles from './pause.module.css';
import { usePause } from './query.js';

const whoAndWhen = ({ by, since }: PauseView): string => `by ${by} on ${formatTime(since ?? '', { zone: true })}`;

/** It is offered even while the state is unknown, since it is needed most when things go wrong. */
export function PauseEverything() {
  const run = async () => `All sending is paused, ${whoAndWhen(await call<PauseView>('POST', '/pause'))}.`;
  return (
    <Action
      label="Pause everything"
      icon={Pause}
      hidden={usePause().data?.paused}
      blocked={useForbidden('operate')}
      title="Pause all sending?"
      confirm="Pause everything"
      danger
      run={run}
    >
      <p>Within 2 seconds, no merchant is sent anything until someone resumes.</p>
      <p>
        Callbacks wait and spend no attempt, new ones too. You can still cancel them, and one with an expiry can still
        expire.
      </p>
    </Action>
  );
}

/** The action stays mounted when the pause ends, so that its dialog does not vanish while someone is reading it. */
export function PauseBanner() {
  const { data } = usePause();
  const pause = data?.paused ? data : undefined;
  const run = async () => {
    await call('POST', '/resume', { body: { since: pause?.since } });
    return 'Sending has resumed.';
  };
  return (
    <div className={styles.banner} data-shown={pause !== undefined}>
      {pause?.since && (
        <Notice role="region" label="Pause" tone="bad" title="All sending is paused">
          <p>
            Paused <Ago at={pause.since} />, {whoAndWhen(pause)}. No merchant is being notified.
          </p>
        </Notice>
      )}
      <Action
        label="Resume everything"
        icon={Play}
        hidden={!pause}
        blocked={useForbidden('operate')}
        title="Resume all sending?"
        confirm="Resume everything"
        run={run}
      >
        <p>It was paused {pause && whoAndWhen(pause)}. First cancel the callbacks that must not go out.</p>
        <p>What has waited is then sent, except to tenants and endpoints that have a pause of their own.</p>
      </Action>
    </div>
  );
}
