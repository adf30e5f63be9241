import { Check, ChevronDown, Clock, Inbox, RotateCw, X } from 'lucide-react';
import { Fragment, type ReactNode, useState } from 'react';
import type { AttemptView, CallbackView } from '../api/types.js';
import { Badge } from '../ui/display/badge.js';
import { Prose } from '../ui/display/prose.js';
import { Timestamp } from '../ui/display/time.js';
import type { Tone } from '../ui/tone.js';
import { Verbatim } from '../ui/display/verbatim.js';
import { errorName } from '../format/errors.js';
import { plural } from '../format/numbers.js';
import { sentence } from '../format/sentence.js';
import { formatDuration } from '../format/time.js';
import styles from './timeline.module.css';

/** Shows the newest event first, since that is what people come for. */
export function Timeline({ callback }: { callback: CallbackView }) {
  const { attempts, nextAttemptAt, totalAttempts, roundAttempts, maxAttempts, requestedAt } = callback;
  const forgotten = totalAttempts - attempts.length;
  return (
    <ol className={styles.timeline} aria-label="Timeline">
      {nextAttemptAt && (
        <Event icon={<Clock />} tone="info" at={nextAttemptAt}>
          <strong>Next attempt</strong> <span className="muted">{`${roundAttempts + 1} of ${maxAttempts}`}</span>
        </Event>
      )}
      {attempts.toReversed().map((attempt, index) => (
        <Fragment key={`${attempt.round} ${attempt.number} ${attempt.startedAt}`}>
          <Attempt attempt={attempt} isLatest={index === 0} />
          {attempt.round > 1 && attempts.at(-index - 2)?.round !== attempt.round && (
            <Event icon={<RotateCw />} tone="neutral">
              <strong>Sent again</strong> <span className="muted">round {attempt.round}</span>
            </Event>
          )}
        </Fragment>
      ))}
      <Event icon={<Inbox />} tone="neutral" at={requestedAt}>
        <strong>Requested</strong>
        {forgotten > 0 && <span className="muted">{plural(forgotten, 'earlier attempt')} not kept</span>}
      </Event>
    </ol>
  );
}

function Event({ icon, tone, at, children }: { icon: ReactNode; tone: Tone; at?: string; children: ReactNode }) {
  return (
    <li>
      <span className={styles.mark} data-tone={tone}>
        {icon}
      </span>
      <div className={styles.line}>
        {children}
        <span className={styles.when}>{at && <Timestamp at={at} />}</span>
      </div>
    </li>
  );
}

function Attempt({ attempt, isLatest }: { attempt: AttemptView; isLatest: boolean }) {
  const { number, url, startedAt, durationMs, statusCode, error, detail, response, location } = attempt;
  // This is state, so that an attempt that someone is reading stays open when a newer one arrives.
  const [startsOpen] = useState(isLatest);
  const tone = error ? 'bad' : 'good';
  return (
    <li>
      <span className={styles.mark} data-tone={tone}>
        {error ? <X /> : <Check />}
      </span>
      <details open={startsOpen}>
        <summary>
          <span className={styles.line}>
            <strong>Attempt {number}</strong>
            <Badge tone={tone}>{error ? errorName(error) : 'Acknowledged'}</Badge>
            <span className="muted">
              {[statusCode && `HTTP ${statusCode}`, formatDuration(durationMs)].filter(Boolean).join(' · ')}
            </span>
            <span className={styles.when}>
              <Timestamp at={startedAt} />
              <ChevronDown />
            </span>
          </span>
          {detail && (
            <span className={styles.why}>
              <Prose text={sentence(detail)} />
            </span>
          )}
        </summary>
        <div className={styles.exchange}>
          <p className="muted">
            {response ? 'Reply from' : response === null ? 'Sent to' : 'Empty reply from'} <code>{url}</code>
          </p>
          {location && (
            <p className="muted">
              Redirect to <code>{location}</code>
            </p>
          )}
          {response && <Verbatim label={`Reply to attempt ${number}`} text={response} />}
        </div>
      </details>
    </li>
  );
}
