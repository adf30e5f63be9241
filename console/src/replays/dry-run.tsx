import { ArrowRight, FlaskConical, Play, SearchX } from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { CreatedReplay } from '../api/types.js';
import { Button } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Empty } from '../ui/loading/empty.js';
import { Notice } from '../ui/messages/notice.js';
import { count, plural } from '../format/numbers.js';
import { formatDuration } from '../format/time.js';
import styles from './dry-run.module.css';

interface Props {
  result?: CreatedReplay;
  starting: boolean;
  onStart: () => void;
}

export function DryRun({ result, starting, onStart }: Props) {
  const top = useRef<HTMLDivElement>(null);
  // On a phone the result is below the form, and would be out of sight.
  useEffect(() => {
    if (result) top.current?.scrollIntoView({ block: 'nearest' });
  }, [result]);
  return (
    <div ref={top} role="region" aria-label="Dry run" aria-live="polite">
      <Card>
        {!result ? (
          <Empty icon={FlaskConical} title="Start with a dry run">
            It shows how many callbacks match, how long they will take, and what becomes of their addresses.
          </Empty>
        ) : result.matched === 0 ? (
          <Empty icon={SearchX} title="No callback matches">
            Check the tenant’s spelling, the status and the period.
          </Empty>
        ) : (
          <>
            <Findings {...result} />
            <Button kind="primary" icon={Play} busy={starting} onClick={onStart}>
              Replay {plural(result.matched, 'callback')}
            </Button>
          </>
        )}
      </Card>
    </div>
  );
}

function Findings({ matched, rewritten, ratePerSecond, filter, sample }: CreatedReplay) {
  const unchanged = rewritten === null ? 0 : matched - rewritten;
  return (
    <>
      <div>
        <p className={styles.matched}>
          {plural(matched, 'callback')} {matched === 1 ? 'matches' : 'match'}
        </p>
        <p className="muted">
          About {formatDuration(Math.ceil(matched / ratePerSecond) * 1000)} at {count(ratePerSecond)} a second.
          {rewritten !== null && ` The address changes for ${count(rewritten)}.`}
        </p>
      </div>
      {unchanged > 0 && (
        <Notice tone="warning" title={`${count(unchanged)} would go to the same address as before`}>
          <p>Their URL does not start with that prefix, or they go to an endpoint.</p>
        </Notice>
      )}
      {filter.status?.includes('delivered') && (
        <Notice tone="warning" title="Callbacks that were delivered are sent again too" />
      )}
      {filter.status?.includes('cancelled') && (
        <Notice tone="warning" title="Callbacks that were cancelled are sent too" />
      )}
      {rewritten !== null && filter.status?.includes('scheduled') && (
        <p className="muted">Scheduled callbacks get the new address, and keep their time.</p>
      )}
      <ul className={styles.sample} aria-label="The newest that match">
        {sample.map(({ id, tenant, url, newUrl }) => (
          <li key={`${tenant} ${id}`}>
            <p>
              <strong>{id}</strong> <span className="muted">{tenant}</span>
            </p>
            <code className="muted">{url ?? 'to its endpoint'}</code>
            {newUrl && (
              <code className="toned" data-tone="good">
                <ArrowRight role="img" aria-label="becomes" /> {newUrl}
              </code>
            )}
          </li>
        ))}
      </ul>
    </>
  );
}
