import { useRegistration } from '../api/queries.js';
import type { EndpointView, TenantView } from '../api/types.js';
import { links } from '../links.js';
import { useSegments } from '../url.js';
import { LinkButton } from '../ui/controls/button.js';
import { Card } from '../ui/layout/card.js';
import { Missing } from '../ui/loading/missing.js';
import { Notice } from '../ui/messages/notice.js';
import { Page } from '../ui/layout/page.js';
import { PauseOrResume, Remove } from './actions.js';
import { TenantDestinations } from './destinations.js';
import { EndpointEditor } from './editors.js';
import { EndpointFacts, PausedBadge } from './facts.js';
import { LatestCallbacks } from './latest-callbacks.js';
import { SendTest } from './send-test.js';

export function EndpointPage() {
  const [, tenant = '', , endpoint = ''] = useSegments();
  const addressee = { tenant, endpoint };
  const query = useRegistration<EndpointView>(addressee);
  const isTenantPaused = useRegistration<TenantView>({ tenant }).data?.paused;
  const settings = query.data;
  const toTenant = <LinkButton to={links.tenant(tenant)}>Open the tenant</LinkButton>;
  const actions = settings && (
    <>
      <Remove {...addressee} />
      <PauseOrResume {...addressee} paused={settings.paused} />
      <SendTest {...addressee} />
    </>
  );
  return (
    <Page
      title={endpoint}
      parent={{ title: tenant, to: links.tenant(tenant) }}
      badge={settings && <PausedBadge paused={settings.paused} />}
      actions={actions}
    >
      {isTenantPaused && <Notice tone="warning" title="Its tenant is paused, so nothing is sent" action={toTenant} />}
      {settings ? (
        <>
          <Card title="Settings" actions={<EndpointEditor tenant={tenant} old={settings} />}>
            <EndpointFacts endpoint={settings} />
          </Card>
          <TenantDestinations {...addressee} />
          <LatestCallbacks tenant={tenant} host={new URL(settings.url).host} />
        </>
      ) : (
        <Missing query={query} what="endpoint" action={toTenant}>
          It may have been removed.
        </Missing>
      )}
    </Page>
  );
}
