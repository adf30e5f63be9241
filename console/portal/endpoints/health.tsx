import { useMutation } from '@tanstack/react-query';
import { Play } from 'lucide-react';
import { Link } from 'react-router';
import { Button, LinkButton } from '../../src/ui/controls/button.js';
import { Badge } from '../../src/ui/display/badge.js';
import { Notice } from '../../src/ui/messages/notice.js';
import { toast } from '../../src/ui/messages/toasts.js';
import type { Tone } from '../../src/ui/tone.js';
import { call } from '../api/client.js';
import { useEndpoints, useReadOnly } from '../api/queries.js';
import type { EndpointView } from '../api/types.js';
import { resultName } from '../callbacks/explanations.js';
import { t } from '../language/language.js';
import { formatTime } from '../language/time.js';
import { links } from '../links.js';

/** From the most urgent to the least. */
const TONES: Record<EndpointView['state'], Tone> = {
  disabled: 'bad',
  down: 'bad',
  failing: 'bad',
  throttled: 'warning',
  paused: 'warning',
  healthy: 'good',
};
const MAX_ALERTS = 2;

export function HealthBadge({ state }: Pick<EndpointView, 'state'>) {
  return (
    <Badge tone={TONES[state]} dot>
      {t.health.states[state]}
    </Badge>
  );
}

/** Shows the endpoints that are not healthy, on the first page that a merchant sees. */
export function EndpointAlerts() {
  const urgency = ({ state }: EndpointView): number => Object.keys(TONES).indexOf(state);
  const unhealthy = (useEndpoints().data?.items ?? [])
    .filter(({ state }) => state !== 'healthy')
    .sort((a, b) => urgency(a) - urgency(b));
  return (
    <>
      {unhealthy.slice(0, MAX_ALERTS).map((endpoint) => (
        <HealthNotice key={endpoint.id} endpoint={endpoint} link={[links.endpoint(endpoint.id), t.health.open]} />
      ))}
      {unhealthy.length > MAX_ALERTS && (
        <Link to={links.endpoints}>{t.health.more(unhealthy.length - MAX_ALERTS)}</Link>
      )}
    </>
  );
}

export function HealthNotice({
  endpoint,
  link: [to, label],
}: {
  endpoint: EndpointView;
  link: [to: string, label: string];
}) {
  const { id, state, paused, pausedBy, disabled, open } = endpoint;
  const canResume = paused && pausedBy !== 'platform';
  const last = disabled ?? endpoint;
  const sentences = [
    disabled && t.health.disabledBecause[disabled.reason](formatTime(disabled.failingSince)),
    state !== 'healthy' && last.lastError && t.health.lastResult(resultName(last.lastStatusCode, last.lastError)),
    t.health.waiting(open),
    canResume && open > 0 && t.health.resumeHint,
  ];
  const actions = (
    <div className="row">
      <LinkButton to={to}>{label}</LinkButton>
      {canResume && <Resume name={id} />}
    </div>
  );
  return (
    <Notice tone={TONES[state]} title={headlineOf(endpoint)} action={actions}>
      <p>{sentences.filter(Boolean).join(t.betweenSentences)}</p>
    </Notice>
  );
}

function headlineOf({ id, state, paused, pausedBy, disabled, failingSince }: EndpointView): string {
  if (pausedBy === 'platform') return t.health.pausedByPlatform(id);
  if (disabled) return t.health.disabled(id, formatTime(disabled.at));
  if (paused) return t.health.paused(id);
  if (state === 'throttled') return t.health.throttled(id);
  return state !== 'healthy' && failingSince ? t.health.failing(id, formatTime(failingSince)) : t.health.healthy(id);
}

function Resume({ name }: { name: string }) {
  const { mutate, isPending } = useMutation({
    mutationFn: () => call('POST', `${links.endpoint(name)}/resume`),
    onSuccess: () => toast(t.endpoint.resumed),
    onError: ({ message }) => toast(message, 'bad'),
  });
  return (
    <Button kind="primary" icon={Play} blocked={useReadOnly()} busy={isPending} onClick={() => mutate()}>
      {t.endpoint.resume}
    </Button>
  );
}
