import { Copy } from 'lucide-react';
import { useMemo, useState } from 'react';
import type { CallbackView } from '../api/types.js';
import { Badge } from '../ui/display/badge.js';
import { Button } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Choices } from '../ui/controls/choices.js';
import { copy } from '../ui/controls/copy.js';
import { Facts } from '../ui/display/facts.js';
import { Verbatim } from '../ui/display/verbatim.js';
import { defaultType, encodedForm } from './curl.js';
import { indented } from './indent.js';
import { isOpen } from './status.js';

/** Where the callback goes next or, if it can never be sent again, where it last went. */
export const addressOf = ({ route, url, attempts }: CallbackView): string | undefined =>
  route?.url ?? url ?? attempts.at(-1)?.url;

/** The request's headers, less the credentials that a new host does not get. Those are the ones that are masked. */
export const sentHeaders = ({ headers, route }: CallbackView): CallbackView['headers'] =>
  Object.fromEntries(
    Object.entries(headers).filter(([, value]) => route?.withCredentials !== false || value !== '***'),
  );

export function Request({ callback }: { callback: CallbackView }) {
  const { method, endpoint, contentType, erased } = callback;
  const headers = sentHeaders(callback);
  const address = addressOf(callback);
  const isFanOut = endpoint === '*';
  const hasOwnType = Object.keys(headers).some((name) => name.toLowerCase() === 'content-type');
  return (
    <Card title="Request">
      <div>
        <p>
          <Badge>{method}</Badge>{' '}
          {address ? (
            <code>{address}</code>
          ) : isFanOut ? (
            'to every endpoint that subscribes'
          ) : (
            `to the endpoint ${endpoint}`
          )}
        </p>
        <AddressNotes callback={callback} />
      </div>
      <Facts
        mono
        facts={[
          ['content-type', !hasOwnType && (contentType ?? defaultType(callback))],
          ['webhook-id', !isFanOut && callback.webhookId],
          ...Object.entries(headers),
        ]}
      />
      {erased ? (
        <p className="muted">Its body, headers, reference, metadata, replies and its URL’s path were erased.</p>
      ) : (
        <Body {...callback} />
      )}
    </Card>
  );
}

function AddressNotes({ callback }: { callback: CallbackView }) {
  const { route, endpoint, attempts } = callback;
  if (!route) return null;
  const lastUrl = attempts.at(-1)?.url;
  const until = endpoint ? 'until this round ends or the endpoint moves' : 'until this round ends';
  return (
    <>
      {route.inPlaceOf && (
        <p className="muted small">
          In place of {endpoint && `the endpoint ${endpoint}, `}
          <code>{route.inPlaceOf}</code>, {route.once ? until : 'in later rounds too'}.
        </p>
      )}
      {!route.withCredentials && (
        <p className="muted small">
          This is another host, so it gets none of the {endpoint ? 'endpoint’s or the ' : ''}request’s credentials.
        </p>
      )}
      {lastUrl && lastUrl !== route.url && (
        <p className="muted small">
          That is where it goes {isOpen(callback) ? 'next' : 'if it is sent again'}. Its last attempt went to{' '}
          <code>{lastUrl}</code>
        </p>
      )}
    </>
  );
}

function Body({ body, bodyBase64, form }: CallbackView) {
  const [isExact, setExact] = useState(false);
  const exact = form ? encodedForm(form) : (body ?? bodyBase64);
  const laidOut = useMemo(() => (form ? linesOf(form) : indented(body ?? '')), [form, body]);
  if (!exact) return <p className="muted">It has no body.</p>;
  const views = [[false, 'Formatted'] as const, [true, 'As sent'] as const];
  return (
    <div className="stack tight">
      <div className="row apart">
        <h3>{form ? 'Form' : body === null ? 'Body, in base64' : 'Body'}</h3>
        <div className="row">
          {laidOut && laidOut !== exact && <Choices label="View" options={views} value={isExact} onChange={setExact} />}
          <Button kind="quiet" icon={Copy} aria-label="Copy the body" onClick={() => copy(exact, 'Copied the body.')} />
        </div>
      </div>
      <Verbatim label="Body" text={(!isExact && laidOut) || exact} />
    </div>
  );
}

const linesOf = (form: NonNullable<CallbackView['form']>): string =>
  Object.entries(form)
    .flatMap(([name, values]) => [values].flat().map((value) => `${name} = ${value}`))
    .join('\n');
