import { Link } from 'react-router';
import { pathOf } from '../api/addressee.js';
import type { CallbackView } from '../api/types.js';
import { links } from '../links.js';
import { Card } from '../ui/layout/card.js';
import { Copyable } from '../ui/controls/copy.js';
import { Facts } from '../ui/display/facts.js';
import { Prose } from '../ui/display/prose.js';
import { Timestamp } from '../ui/display/time.js';
import { oneOf } from '../format/sentence.js';
import styles from './details.module.css';
import { isOpen } from './status.js';

const timeOf = (at: string | null) => at && <Timestamp at={at} />;

export function Details({ callback }: { callback: CallbackView }) {
  const { id, requestId, tenant, endpoint, reference, type, metadata } = callback;
  return (
    <div className="stack">
      <Card title="Details">
        <Facts
          facts={[
            ['Id', <Copyable key="id" text={id} what="id" />],
            ['Reference', reference && <Link to={links.search({ tenant, q: reference })}>{reference}</Link>],
            ['Tenant', tenant && <Link to={links.tenant(tenant)}>{tenant}</Link>],
            ['Endpoint', endpoint && endpoint !== '*' && <Link to={pathOf({ tenant, endpoint })}>{endpoint}</Link>],
            ['Fan-out', requestId !== id && <Link to={links.callback({ id: requestId, tenant })}>{requestId}</Link>],
            ['Type', type],
            ['Ordering key', callback.orderingKey],
            ['Requested', timeOf(callback.requestedAt)],
            ['Deliver at', timeOf(callback.deliverAt)],
            ['Delay', callback.delay],
            ['Expires', timeOf(callback.expiresAt)],
            ['Waiting for its destination since', timeOf(callback.heldSince)],
            ['Ended', timeOf(callback.finishedAt)],
          ]}
        />
      </Card>
      {!callback.callbacks?.length && <Policy callback={callback} />}
      {Object.keys(metadata).length > 0 && (
        <Card title="Metadata">
          <Facts mono facts={Object.entries(metadata)} />
        </Card>
      )}
    </div>
  );
}

function Policy({ callback }: { callback: CallbackView }) {
  const { policy, ack, ladder, roundAttempts, maxAttempts, timeout, connectTimeout, giveUpOn } = callback;
  const present = isOpen(callback) ? Math.min(roundAttempts, ladder.length) - 1 : undefined;
  const steps = (
    <ol className={styles.steps}>
      {ladder.map((step, index) => (
        <li
          key={index}
          data-tone={index === present ? 'info' : 'neutral'}
          aria-current={index === present ? 'step' : undefined}
        >
          {step}
        </li>
      ))}
    </ol>
  );
  return (
    <Card title="Policy">
      <Facts
        facts={[
          ['Name', policy],
          ['Needs', <Prose key="ack" text={describeAck(ack)} />],
          ['Attempts', `${roundAttempts} of ${maxAttempts} used`],
          ['Ladder', ladder.length > 0 && steps],
          ['Time-out', `${timeout}; ${connectTimeout} to connect`],
          ['Gives up on', giveUpOn.length > 0 && oneOf(giveUpOn.map(String))],
        ]}
      />
    </Card>
  );
}

function describeAck({ status, equals, json, xml, ignoreCase }: CallbackView['ack']): string {
  const statuses = status ? oneOf(status.map(String)) : '2xx';
  if (equals === undefined) return `A ${statuses} status`;
  const place = json ? `at \`${json}\`` : xml ? `in \`<${xml}>\`` : 'as the body';
  return `${statuses} with \`${equals}\` ${place}${ignoreCase ? ', in any case' : ''}`;
}
