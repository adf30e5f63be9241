import { Ban, CalendarClock, Check, ChevronDown, Clock, Inbox, RotateCw, X } from 'lucide-react';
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
import { CommandLine } from './commands/command-event.js';
import styles from './timeline.module.css';

const COMMAND_ICONS = { cancel: <Ban />, reschedule: <CalendarClock />, retry: <RotateCw /> };

/** Shows the newest event first, since that is what people come for. A fan-out's attempts are on its callbacks' pages. */
export function Timeline({ callback }: { callback: CallbackView }) {
  const { attempts, nextAttemptAt, blockedBy, totalAttempts, roundAttempts, maxAttempts, requestedAt } = callback;
  const isFanOut = !!callback.callbacks?.length;
  const forgotten = isFanOut ? 0 : totalAttempts - attempts.length;
  return (
    <ol className={styles.timeline} aria-label="Timeline">
      {nextAttemptAt && !isFanOut && (
        <Event icon={<Clock />} tone="info" at={nextAttemptAt}>
          {blockedBy === 'expiry' ? (
            <strong>Expires</strong>
          ) : (
            <>
              <strong>Next attempt</strong>
              <span className="muted">{`${roundAttempts + 1} of ${maxAttempts}${blockedBy ? ', at the earliest' : ''}`}</span>
            </>
          )}
        </Event>
      )}
      {pastEvents(callback).map(({ node }) => node)}
      <Event icon={<Inbox />} tone="neutral" at={requestedAt}>
        <strong>Requested</strong>
        {forgotten > 0 && <span className="muted">{plural(forgotten, 'earlier attempt')} not kept</span>}
      </Event>
    </ol>
  );
}

/** The attempts and the commands, newest first. */
function pastEvents({ attempts, commands }: CallbackView): { at: string; node: ReactNode }[] {
  const ofCommands = commands.map((command) => ({
    at: command.at,
    node: (
      <Event key={command.commandId} icon={COMMAND_ICONS[command.action]} tone="neutral" at={command.at}>
        <CommandLine command={command} />
      </Event>
    ),
  }));
  const ofAttempts = attempts.map((attempt, index) => {
    const { round, number, startedAt } = attempt;
    const startsRound = round > 1 && attempts[index - 1]?.round !== round;
    const node = (
      <Fragment key={`${round} ${number} ${startedAt}`}>
        <Attempt attempt={attempt} isLatest={index === attempts.length - 1} />
        {/* The command that started an old round may not have been kept. */}
        {startsRound && !commands.some(({ newRound }) => newRound === round) && (
          <Event icon={<RotateCw />} tone="neutral">
            <strong>Sent again</strong> <span className="muted">round {round}</span>
          </Event>
        )}
      </Fragment>
    );
    return { at: startedAt, node };
  });
  return [...ofCommands, ...ofAttempts].sort((a, b) => Date.parse(a.at) - Date.parse(b.at)).reverse();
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
