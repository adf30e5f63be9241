import { Check, ChevronDown, X } from 'lucide-react';
import { useState } from 'react';
import styles from '../../src/callback/timeline.module.css';
import { Badge } from '../../src/ui/display/badge.js';
import { Prose } from '../../src/ui/display/prose.js';
import { Verbatim } from '../../src/ui/display/verbatim.js';
import type { AttemptView, CallbackView } from '../api/types.js';
import { t } from '../language/language.js';
import { Time } from '../language/time.js';
import { whyFailed } from './explanations.js';

/** The newest comes first, since that is what people come for. */
export function Attempts({ callback }: { callback: CallbackView }) {
  const { attempts, totalAttempts } = callback;
  if (attempts.length === 0) return <p className="muted">{t.callback.noAttempts}</p>;
  return (
    <ol className={styles.timeline}>
      {attempts.toReversed().map((attempt, index) => (
        <Attempt
          key={attempt.startedAt}
          {...{ attempt, callback }}
          number={Math.max(totalAttempts, attempts.length) - index}
          isLatest={index === 0}
        />
      ))}
    </ol>
  );
}

interface Props {
  attempt: AttemptView;
  callback: CallbackView;
  number: number;
  isLatest: boolean;
}

function Attempt({ attempt, callback, number, isLatest }: Props) {
  const { url, startedAt, durationMs, statusCode, error, detail, response, location } = attempt;
  // This is state, so that an attempt that someone is reading stays open when a newer one arrives.
  const [startsOpen] = useState(isLatest);
  const tone = error ? 'bad' : 'good';
  // The notice at the top of the page explains the latest attempt.
  const why = !isLatest && whyFailed(attempt, callback);
  return (
    <li>
      <span className={styles.mark} data-tone={tone}>
        {error ? <X /> : <Check />}
      </span>
      <details open={startsOpen}>
        <summary>
          <span className={styles.line}>
            <strong>{t.callback.attempt(number)}</strong>
            <Badge tone={tone}>{error ? t.failures.names[error] : t.callback.received}</Badge>
            <span className="muted">
              {[statusCode && `HTTP ${statusCode}`, t.callback.took(durationMs)].filter(Boolean).join(' · ')}
            </span>
            <span className={styles.when}>
              <Time at={startedAt} />
              <ChevronDown />
            </span>
          </span>
        </summary>
        <div className={styles.exchange}>
          <code className="muted">{url}</code>
          {[why, location && t.callback.redirect(location)].map(
            (text) =>
              text && (
                <p key={text}>
                  <Prose text={text} />
                </p>
              ),
          )}
          {statusCode === null && detail && <code lang="en">{detail}</code>}
          {response !== null && <p className="muted">{response ? t.callback.answered : t.callback.emptyAnswer}</p>}
          {response && <Verbatim label={`${t.callback.answered} (${number})`} text={response} />}
        </div>
      </details>
    </li>
  );
}
