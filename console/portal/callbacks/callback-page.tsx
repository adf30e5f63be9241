import { Copy, RotateCw } from 'lucide-react';
import { Link } from 'react-router';
import { indented } from '../../src/callback/indent.js';
import { Button } from '../../src/ui/controls/button.js';
import { copy, Copyable } from '../../src/ui/controls/copy.js';
import { Badge } from '../../src/ui/display/badge.js';
import { Facts } from '../../src/ui/display/facts.js';
import { Prose } from '../../src/ui/display/prose.js';
import { Verbatim } from '../../src/ui/display/verbatim.js';
import { Action } from '../../src/ui/forms/action.js';
import { Card } from '../../src/ui/layout/card.js';
import { Page } from '../../src/ui/layout/page.js';
import { Loaded } from '../../src/ui/loading/loaded.js';
import { Notice } from '../../src/ui/messages/notice.js';
import { words } from '../../src/ui/words.js';
import { useSegments } from '../../src/url.js';
import { call } from '../api/client.js';
import { useOneCallback, useReadOnly } from '../api/queries.js';
import type { CallbackView } from '../api/types.js';
import { t } from '../language/language.js';
import { Time, useRelativeTime } from '../language/time.js';
import { links } from '../links.js';
import { NotFound } from '../shell/error-pages.js';
import { Attempts } from './attempts.js';
import { TONES, verdictOf, whyFailed } from './explanations.js';

export function CallbackPage() {
  const [, id = ''] = useSegments();
  return (
    <Loaded key={id} query={useOneCallback(id)} what={t.callback.what}>
      {(callback) => (callback ? <Found callback={callback} /> : <NotFound title={t.callback.missing} />)}
    </Loaded>
  );
}

function Found({ callback }: { callback: CallbackView }) {
  const { id, reference, type, status } = callback;
  return (
    <Page
      title={reference ?? type ?? id}
      parent={{ title: t.callbacks.title, to: links.callbacks() }}
      badge={
        <Badge tone={TONES[status]} dot>
          {t.statuses[status]}
        </Badge>
      }
      actions={<SendAgain callback={callback} />}
    >
      <Verdict callback={callback} />
      <div className="with-aside">
        <div className="stack">
          <Card title={t.callback.attempts}>
            <Attempts callback={callback} />
          </Card>
          <Sent callback={callback} />
        </div>
        <Details callback={callback} />
      </div>
    </Page>
  );
}

function Verdict({ callback }: { callback: CallbackView }) {
  const { status, reason, attempts } = callback;
  const last = attempts.at(-1);
  const why = last && whyFailed(last, callback);
  // That every attempt failed is plain from the title, and the last attempt says why.
  const explanation = [reason && !(why && reason === 'exhausted') && t.callback.reasons[reason], why]
    .filter(Boolean)
    .join(t.betweenSentences);
  return (
    <Notice tone={TONES[status]} title={verdictOf(callback, useRelativeTime())}>
      {explanation && (
        <p>
          <Prose text={explanation} />
        </p>
      )}
    </Notice>
  );
}

function SendAgain({ callback: { id, canRetry, status } }: { callback: CallbackView }) {
  const run = async (_: unknown, actionId: string) => {
    await call('POST', `${links.callback(id)}/retry`, { headers: { 'idempotency-key': actionId } });
    return t.callback.resent;
  };
  return (
    <Action
      label={t.callback.resend}
      kind={status === 'delivered' ? 'plain' : 'primary'}
      icon={RotateCw}
      hidden={!canRetry}
      blocked={useReadOnly()}
      title={t.callback.resendTitle}
      confirm={t.callback.resend}
      run={run}
    >
      <p>
        <Prose text={t.callback.resendHint} />
      </p>
    </Action>
  );
}

function Sent({ callback }: { callback: CallbackView }) {
  const { method, url, attempts, headers, contentType, form, body, bodyBase64, erased } = callback;
  const fields = Object.entries(form ?? {}).map(([name, value]): [string, string] => [name, [value].flat().join(', ')]);
  const content = body ?? bodyBase64;
  const copyButton = content && (
    <Button icon={Copy} onClick={() => copy(content, words.copied(t.callback.body))}>
      {t.callback.copyBody}
    </Button>
  );
  return (
    <Card title={t.callback.sent} actions={copyButton}>
      <p>
        <code>
          <strong>{method}</strong> {attempts.at(-1)?.url ?? url}
        </code>
      </p>
      <Facts
        mono
        facts={[['webhook-id', callback.webhookId], ...Object.entries({ 'content-type': contentType, ...headers })]}
      />
      {erased && <p className="muted">{t.callback.erased}</p>}
      {bodyBase64 && <p className="muted">{t.callback.binaryBody}</p>}
      {content && <Verbatim label={t.callback.body} text={indented(content) ?? content} />}
      {form && <Verbatim label={t.callback.body} text={fields.map((field) => field.join('=')).join('\n')} />}
      {!erased && !content && !form && <p className="muted">{t.callback.noBody}</p>}
    </Card>
  );
}

function Details({ callback: { id, reference, type, endpoint, requestedAt, finishedAt } }: { callback: CallbackView }) {
  const names = t.callback.facts;
  return (
    <Card title={t.callback.details}>
      <Facts
        facts={[
          [names.order, reference && <Link to={links.callbacks({ q: reference })}>{reference}</Link>],
          [names.type, type],
          [names.endpoint, endpoint && <Link to={links.endpoint(endpoint)}>{endpoint}</Link>],
          [names.created, <Time at={requestedAt} />],
          [names.ended, finishedAt && <Time at={finishedAt} />],
          [names.id, <Copyable text={id} what={names.id} />],
        ]}
      />
    </Card>
  );
}
