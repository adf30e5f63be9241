import type { ReactNode } from 'react';
import { useRegistration } from '../api/queries.js';
import type { EndpointView, TenantView } from '../api/types.js';
import { Badge } from '../ui/display/badge.js';
import { Copyable } from '../ui/controls/copy.js';
import { Facts } from '../ui/display/facts.js';
import { Timestamp } from '../ui/display/time.js';
import { count, plural } from '../format/numbers.js';
import { SCHEME_NAMES } from '../format/signing.js';

type Settings = TenantView | EndpointView;

export const AUTH_NAMES = { basic: 'Basic', bearer: 'Bearer token', oauth2: 'OAuth2 client credentials' };

export function PausedBadge({ paused }: { paused: boolean }) {
  return (
    <Badge tone={paused ? 'warning' : 'good'} dot>
      {paused ? 'Paused' : 'Active'}
    </Badge>
  );
}

/** An endpoint sends only if its tenant does, so it shows no state until its tenant's is known. */
export function EndpointBadge({ endpoint: { tenant, paused, disabled } }: { endpoint: EndpointView }) {
  const { data } = useRegistration<TenantView>({ tenant });
  if (disabled)
    return (
      <Badge tone="bad" dot>
        Disabled
      </Badge>
    );
  if (paused) return <PausedBadge paused />;
  if (data === undefined) return null;
  return data?.paused ? (
    <Badge tone="warning" dot>
      Tenant paused
    </Badge>
  ) : (
    <PausedBadge paused={false} />
  );
}

export const limitsOf = ({ ratePerSecond, concurrency }: Settings): string =>
  [ratePerSecond && `${count(ratePerSecond)} a second`, concurrency && `${count(concurrency)} at once`]
    .filter(Boolean)
    .join(', ');

export const typesOf = ({ types }: EndpointView): string => (types ? types.join(', ') || 'None' : 'Every type');

const unset = (words: string) => <span className="muted">{words}</span>;

function sharedFacts(settings: Settings, inherited?: string): [string, ReactNode][] {
  const { policy, signing } = settings;
  const secrets = signing && `${SCHEME_NAMES[signing.scheme]}, ${plural(signing.secrets.length, 'secret')}`;
  return [
    ['Policy', policy ?? unset(inherited ?? 'default')],
    ['Signature', secrets ?? unset(inherited ?? 'None')],
    ['Public keys', signing?.publicKeys?.map((key) => <Copyable key={key} text={key} what="public key" />)],
    ['Endpoint id', signing?.endpointId && <Copyable key="id" text={signing.endpointId} what="endpoint id" />],
    ['Serial', signing?.serial],
    ['Limits', limitsOf(settings) || unset(inherited ?? 'None')],
  ];
}

export function TenantFacts({ tenant }: { tenant: TenantView }) {
  const { allowHosts, allowNetworks, updatedAt } = tenant;
  return (
    <Facts
      facts={[
        ...sharedFacts(tenant),
        ['Hosts', allowHosts ? allowHosts.join(', ') || 'None' : unset('Any')],
        ['More networks', allowNetworks?.join(', ')],
        ['Changed', <Timestamp key="changed" at={updatedAt} />],
      ]}
    />
  );
}

export function EndpointFacts({ endpoint }: { endpoint: EndpointView }) {
  const { url, auth, headers, tls, updatedAt } = endpoint;
  const lines = Object.entries(headers ?? {}).map(([name, value]) => (
    <p key={name}>
      <code>{`${name}: ${value}`}</code>
    </p>
  ));
  return (
    <Facts
      facts={[
        ['URL', <Copyable key="url" text={url} what="URL" />],
        ['Types', typesOf(endpoint)],
        ...sharedFacts(endpoint, 'As the tenant'),
        ['Authentication', auth ? AUTH_NAMES[auth.type] : unset('None')],
        ['Headers', headers && lines],
        ['TLS', tls && [tls.ca && 'Private authority', tls.cert && 'Client certificate'].filter(Boolean).join(' · ')],
        ['Changed', <Timestamp key="changed" at={updatedAt} />],
      ]}
    />
  );
}
