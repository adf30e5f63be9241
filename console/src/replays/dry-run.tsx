import { ArrowRight, FlaskConical, Play } from 'lucide-react';
import { useEffect, useRef } from 'react';
import type { CreatedReplay } from '../api/types.js';
import { Button, LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Empty } from '../ui/loading/empty.js';
import { Notice } from '../ui/messages/notice.js';
import { count, plural } from '../format/numbers.js';
import { formatDuration } from '../format/time.js';
import styles from './dry-run.module.css';
import { links } from '../links.js';
import { NothingMatches } from './nothing-matches.js';
import { describeSkips } from './skips.js';

interface Props {
  result?: CreatedReplay;
  starting: boolean;
  /** The error of the last start. */
  error: Error | null;
  onStart: () => void;
}

export function DryRun({ result, starting, error, onStart }: Props) {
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
          <NothingMatches filter={result.filter} />
        ) : (
          <>
            <Findings {...result} />
            {error && (
              <Notice role="alert" tone="bad" title={error.message}>
                <p>It is safe to press the button again: this dry run starts one replay at most.</p>
              </Notice>
            )}
            <div className="row">
              {result.matched > result.skipped && (
                <Button kind="primary" icon={Play} busy={starting} onClick={onStart}>
                  Replay {plural(result.matched - result.skipped, 'callback')}
                </Button>
              )}
              <LinkButton to={links.search({ replay: result.id })}>
                {`See the ${count(result.matched)} that match`}
              </LinkButton>
            </div>
          </>
        )}
      </Card>
    </div>
  );
}

function Findings(dryRun: CreatedReplay) {
  const { matched, skipped, rewritten, overlapping, ratePerSecond, filter, sample } = dryRun;
  const sent = matched - skipped;
  const unchanged = rewritten === null ? 0 : sent - rewritten;
  return (
    <>
      <div>
        <p className={styles.matched}>
          {plural(matched, 'callback')} {matched === 1 ? 'matches' : 'match'}
        </p>
        <p className="muted">
          About {formatDuration(Math.ceil(sent / ratePerSecond) * 1000)} at {count(ratePerSecond)} a second.
          {rewritten !== null && ` The address changes for ${count(rewritten)}.`}
        </p>
      </div>
      {skipped > 0 && (
        <Notice tone="warning" title={`${count(skipped)} will be skipped`}>
          <p>{describeSkips(dryRun)}. To notify the merchant of those, send new requests.</p>
        </Notice>
      )}
      {overlapping?.map(({ id, shared }) => (
        <Notice
          key={id}
          tone="warning"
          title={`Another replay is running, and has ${count(shared)} of these`}
          action={<LinkButton to={links.replay(id)}>See that replay</LinkButton>}
        >
          <p>Each of them is sent once, by whichever replay comes to it first.</p>
        </Notice>
      ))}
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
